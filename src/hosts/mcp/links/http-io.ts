import { request as httpRequest, type IncomingMessage } from 'node:http'
import { request as httpsRequest, type RequestOptions } from 'node:https'
import { createParser } from 'eventsource-parser'
import { GloveboxError } from '../../../errors.ts'
import { LONGEST_TIMER_MS } from '../../../time.ts'
import { MAX_MESSAGE_BYTES } from '../wire/protocol.ts'
import { TOO_LARGE } from './lines.ts'

export const EVENT_STREAM = 'text/event-stream'

const MAX_REDIRECTS = 3

const tooLarge = () => new GloveboxError('ERR_INPUT_TOO_LARGE', `The message is ${TOO_LARGE}.`)

export const mediaTypeOf = (message: IncomingMessage): string | undefined =>
  message.headers['content-type']?.split(';')[0]?.trim().toLowerCase()

/** Follows redirects within the origin only, since the headers hold the user's credentials. */
export async function httpCall(url: URL, options: RequestOptions, body?: string, hops = 0): Promise<IncomingMessage> {
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    send(url, options, resolve).on('error', reject).end(body)
  })
  const { statusCode, headers } = response
  const next = (statusCode === 307 || statusCode === 308) && headers.location && URL.parse(headers.location, url.href)
  if (!next || next.origin !== url.origin || hops === MAX_REDIRECTS) return response
  response.resume()
  return httpCall(next, options, body, hops + 1)
}

export async function readBody(message: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of message.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_MESSAGE_BYTES) throw tooLarge()
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}

/** Where a stream of events stopped, and how long the server wants us to wait before taking it up again. */
export interface StreamPosition {
  lastEventId?: string
  retryMs: number
}

/** Reads server-sent events until the stream ends or breaks, and keeps `position` up to date. */
export function readEvents(response: IncomingMessage, position: StreamPosition, onData: (data: string) => void) {
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_BYTES,
    onEvent({ id, event = 'message', data }) {
      if (id) position.lastEventId = id
      if (event === 'message' && data !== '') onData(data)
    },
    onRetry(ms) {
      position.retryMs = Math.min(ms, LONGEST_TIMER_MS)
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge()
    },
  })
  return new Promise<void>((resolve, reject) => {
    const decoder = new TextDecoder()
    response.on('close', resolve).on('data', (chunk: Buffer) => {
      try {
        parser.feed(decoder.decode(chunk, { stream: true }))
      } catch (error) {
        reject(error)
        response.destroy()
      }
    })
  })
}
