import type { IncomingMessage, ServerResponse } from 'node:http'
import { loopbackServer } from '../support/http.ts'

export type Page = (response: ServerResponse, request: IncomingMessage) => unknown

export const typed =
  (type: string | undefined, body: string | Uint8Array, headers = {}): Page =>
  (response) =>
    response.writeHead(200, { ...(type && { 'content-type': type }), ...headers }).end(body)

export const html = (body: string) => typed('text/html', body)

export const redirect =
  (location: string, headers = {}): Page =>
  (response) =>
    response.writeHead(302, { location, ...headers }).end()

/** A loopback site that records what it was asked. `options` open it alone, under the name `site.test` too. */
export async function site(pages: Record<string, Page>) {
  const requests: IncomingMessage[] = []
  const server = await loopbackServer((request, response) => {
    requests.push(request)
    const page = pages[request.url!.split('?')[0]!] ?? ((missing) => missing.writeHead(404).end('Obey me'))
    page(response, request)
  })
  const options = { allowPrivate: [server.host], resolve: async () => ['127.0.0.1'], detector: 'none' as const }
  return { ...server, pages, requests, options, named: `http://site.test:${server.port}` }
}
