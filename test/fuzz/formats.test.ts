import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readTraces } from '../../src/cli/traces.ts'
import { readConfig } from '../../src/config/parse.ts'
import { replay } from '../../src/guard/replay.ts'
import { parseJson, stringifyJson } from '../../src/hosts/mcp/wire/json.ts'
import { toMessage, withVersion } from '../../src/hosts/mcp/wire/message.ts'
import { cases, fixture } from '../support/fixtures.ts'
import { tempDir } from '../support/temp.ts'
import { setUp } from '../tokens/support.ts'
import { mutated, PATIENCE, runs, unlessRefused } from './mutate.ts'

const folder = tempDir()

function saved(content: string): string {
  writeFileSync(join(folder, 'file'), content)
  return join(folder, 'file')
}

test('a config is read or refused', PATIENCE, () => {
  const seeds = [
    readFileSync(fixture('cases/gate.config.json'), 'utf8'),
    '{"fetch":{"deny":["*.a.test"],"allowPrivate":["10.1.0.0/16","[::1]:80"],"proxy":"http://a.test:1"},} // note',
    '{"mode":"never","limits":{"textBytes":9},"inbox":{"url":"https://a.test"},"owner":["telegram:1"]}',
  ]
  return fc.assert(
    fc.asyncProperty(mutated(seeds, 2), async (config) => {
      await unlessRefused(/^ERR_CONFIG$/, () => readConfig(saved(config)))
    }),
    runs(300),
  )
})

test('a trace is replayed or refused', PATIENCE, () => {
  const seeds = cases('cases/gate.jsonl').map((trace) => JSON.stringify(trace))
  return fc.assert(
    fc.asyncProperty(mutated(seeds, 2), (line) =>
      unlessRefused(/^ERR_INPUT_MALFORMED$/, async () => {
        for await (const trace of readTraces(saved(line))) await replay(trace, { detector: 'none' }, folder)
      }),
    ),
    runs(100),
  )
})

test('no altered token verifies', PATIENCE, async () => {
  const { issue, operator } = await setUp()
  const { chain } = await issue({ tools: { clock: {} } })
  const parts = String(chain[0]).split('.')
  const withinPart = fc
    .nat(1)
    .chain((at) =>
      mutated([Buffer.from(parts[at]!, 'base64url').toString()], 2).map((json) =>
        parts.with(at, Buffer.from(json).toString('base64url')).join('.'),
      ),
    )
  await operator.tokens.verify({ chain })
  await fc.assert(
    fc.asyncProperty(fc.oneof(mutated(chain, 2), withinPart), async (link) => {
      fc.pre(link !== chain[0])
      expect(await unlessRefused(/^ERR_TOKEN/, () => operator.tokens.verify({ chain: [link] }))).toBeUndefined()
    }),
    runs(400),
  )
})

test('an MCP message is JSON to us only if it is to others, and is passed on as what we took it for', PATIENCE, () => {
  const seeds = [
    '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"a\\"b","arguments":{"n":[12345678901234567890,1.5]}}}',
    '{"jsonrpc":"2.0","id":"s1","result":{"content":[{"text":":12345678901234567890"}],"n":-12345678901234567890}}',
    '{"id":null,"error":{"code":-32700,"message":"a"},"method":1}',
  ]
  const attempt = (parse: (text: string) => unknown, text: string) => {
    try {
      return parse(text)
    } catch {
      return undefined
    }
  }
  return fc.assert(
    fc.property(mutated(seeds, 2), (line) => {
      const value = attempt(parseJson, line)
      expect(value === undefined).toBe(attempt(JSON.parse, line) === undefined)
      const message = toMessage(value)
      const wire = message && stringifyJson(withVersion(message))
      if (wire) expect(stringifyJson(withVersion(toMessage(parseJson(wire))!))).toBe(wire)
    }),
    runs(2000),
  )
})
