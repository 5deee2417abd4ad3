import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import { loadConfig } from '../src/config/load.ts'
import { parseConfig } from '../src/config/parse.ts'
import { configSchema } from '../src/config/schema.ts'
import { tempDir } from './support/temp.ts'

const page = readFileSync('docs/config.md', 'utf8')

// After a change to the schema: npx vitest run test/config.test.ts --update
test("the published JSON Schema is the validator's own", async () => {
  const schema = z.toJSONSchema(configSchema, { io: 'input', reused: 'ref' })
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../docs/config.schema.json')
})

test.each(Object.keys(configSchema.shape))('the manual has the key %s', (key) => {
  expect(page).toMatch(new RegExp(`\`${key.replace('$', '\\$')}[.\`]`))
})

test("the manual's example is a valid config", () => {
  const example = JSON.parse(/```json\n(.*?)```/s.exec(page)![1]!)
  expect(parseConfig(example)).toEqual(example)
})

test.each([
  ['{"fetch": {"deny": ["a.test"]},\r\n"fetch": {}}', '"fetch" a second time on line 2'],
  ['{"tools": {"a": {"effect": "send", /* or */ "effect": "read"}}}', '"effect" a second time'],
  ['{"folders": {"outbound": ["out/**"]}}', 'folders.outbound.0: expected a path'],
  ['{"folders": {"external": ["$HOME/Downloads"]}}', 'folders.external.0: expected a path'],
  ['{"protect": ["/home/$USER/notes"]}', 'protect.0: expected a path'],
  ['{"protect": ["C:/Users/%USERNAME%/notes"]}', 'protect.0: expected a path'],
  ['{"protect": ["C:\\temp\\notes"]}', 'each backslash doubled'],
  ['{"protect": ["~pat/notes"]}', 'protect.0: expected a path'],
  ['{"limits": {"fetchMs": 99999999999}}', 'limits.fetchMs: Too big'],
])('%j would not do what it seems to, and is refused', async (text, message) => {
  await expect(loadConfig(tempDir({ 'config.json': text }))).rejects.toThrow(message)
})

test('a path may hold a sign that only looks like a variable', () => {
  const protect = ['app/routes/$id.tsx', 'C:\\$Recycle.Bin', 'My%20notes%20/a']
  expect(parseConfig({ protect })).toEqual({ protect })
})

test('one key may stand in two objects', async () => {
  const tools = { a: { effect: 'read' }, b: { effect: 'send' } }
  expect(await loadConfig(tempDir({ 'config.json': `${JSON.stringify({ tools })} // a: b` }))).toEqual({ tools })
})

test('a config that is a link to nowhere is not taken for none', async () => {
  const home = tempDir()
  symlinkSync('moved.json', join(home, 'config.json'))
  await expect(loadConfig(home)).rejects.toThrow('cannot be read')
})
