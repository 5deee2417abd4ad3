// The floor under every server: over HTTP and a socket, it parses JSON, syncs a write if asked, and sends it back.
// It also serves the files of the current folder.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { type AddressInfo, createServer as createSocketServer } from 'node:net'
import { basename } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { syncedWrite } from '../floors.ts'

function echo(json: string): string {
  const { value, syncs } = JSON.parse(json)
  if (syncs) syncedWrite()
  return JSON.stringify(value)
}

createSocketServer((socket) => createInterface(socket).on('line', (line) => socket.write(`${echo(line)}\n`))).listen(
  'bare.sock',
)

const server = createServer(async (request, response) => {
  if (request.method === 'POST') return void response.end(echo(await text(request)))
  const name = basename(request.url ?? '')
  response.setHeader('content-type', name.endsWith('.css') ? 'text/css' : 'text/html').end(readFileSync(name))
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`))
