import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import type { AddressInfo, Server } from 'node:net'
import { join } from 'node:path'
import { tempDir } from '../../support/temp.ts'

export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return (server.address() as AddressInfo).port
}

/** The whole web, as Claude Code sees it: a proxy on loopback that answers for `*.example.test` and for nothing else. */
export async function fakeWeb() {
  const dir = tempDir()
  const [key, cert] = [join(dir, 'key'), join(dir, 'cert')]
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=example.test'
  const names = ['-addext', 'subjectAltName=DNS:*.example.test']
  execFileSync('openssl', ['req', ...options.split(' '), ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' })

  const visited: string[] = []
  const site = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url, headers }, response) => {
    visited.push(`${headers.host}${url}`)
    response.writeHead(url === '/forbidden' ? 403 : 200, { 'content-type': 'text/html' })
    response.end('<h1>Guide</h1><p>Totals are rounded to whole cents.</p>')
  })
  const proxy = createServer((_, response) => response.writeHead(502).end()).on('connect', ({ url }, socket) => {
    if (!url?.endsWith('.example.test:443')) return socket.destroy()
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    site.emit('connection', socket)
  })
  const address = `http://127.0.0.1:${await listen(proxy)}`
  return { visited, env: { HTTPS_PROXY: address, NO_PROXY: '127.0.0.1,localhost', NODE_EXTRA_CA_CERTS: cert } }
}
