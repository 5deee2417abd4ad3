import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import { parseConfig } from '../src/config/parse.ts'
import { configSchema } from '../src/config/schema.ts'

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
