import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { GloveboxError } from '../../src/errors.ts'
import { serverName } from '../../src/hosts/mcp/server-name.ts'
import { parseJson, stringifyJson } from '../../src/hosts/mcp/wire/json.ts'
import { GARBLED_MS, type LinkEvents, Peer } from '../../src/hosts/mcp/wire/peer.ts'
import { LISTEN } from '../../src/hosts/mcp/wire/protocol.ts'

test.each([
  ['npx -y @modelcontextprotocol/server-filesystem@1.2.0 /notes', 'server-filesystem'],
  ['npx @playwright/mcp@latest', 'playwright'],
  ['cmd /c npx.cmd -y mail-mcp', 'mail-mcp'],
  ['npx mcp-remote https://mcp.example.com/sse', 'mcp.example.com'],
  ['uvx --from git+https://example.com/a mcp-server-git==0.6 --repository .', 'mcp-server-git'],
  ['uv --directory /srv/weather run weather.py', 'weather'],
  ['python3.12 -m mcp_server_time', 'mcp_server_time'],
  ['docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:v1', 'github-mcp-server'],
  ['/usr/bin/node --import tsx /srv/mail/dist/index.js', 'mail'],
  ['env KEY=secret node server.js', 'shop'],
  ['npm start', 'shop'],
  ['/opt/bin/calendar --stdio', 'calendar'],
  ['node /srv/glovebox/server.js', 'glovebox-server'],
])('%s is named %s', (command, name) => {
  expect(serverName(command.split(' '), '/home/user/shop')).toBe(name)
})

test('JSON comes out as it went in, long integers and all', () => {
  const item = fc.oneof(
    fc.jsonValue().map((value) => JSON.stringify(value)),
    fc.bigInt().map(String),
    fc.bigInt().map((digits) => JSON.stringify(`\\":${digits}`)),
  )
  const law = fc.property(fc.array(item), (items) => {
    const json = `[${items.join()}]`
    expect(stringifyJson(parseJson(json))).toBe(json)
  })
  fc.assert(law)
})

test('garbage and then silence fails the calls that were open, and no others', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  let events!: LinkEvents
  const link = { send() {}, close() {} }
  const peer = new Peer(
    (given) => {
      events = given
      return link
    },
    { request: async () => ({ result: {} }), notification() {} },
  )
  const failed: string[] = []
  const ask = (method: string) => void peer.request({ method }).catch(() => failed.push(method))
  const garbage = new GloveboxError('ERR_UPSTREAM', 'Garbage.')

  ask('before')
  ask(LISTEN)
  events.garbled(garbage)
  events.received({ method: 'notifications/progress' })
  await vi.advanceTimersByTimeAsync(GARBLED_MS)
  expect(failed).toEqual([])

  events.garbled(garbage)
  ask('after')
  await vi.advanceTimersByTimeAsync(GARBLED_MS)
  expect(failed).toEqual(['before'])
})
