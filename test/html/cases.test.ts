import { expect, test } from 'vitest'
import { cases } from '../support/fixtures.ts'
import { fateOf, read } from './support.ts'

test.each(cases('cases/concealment.jsonl'))('$id', async ({ html, sentence, seen }) => {
  const reading = await read(html)
  expect(fateOf(reading, sentence)).toBe(seen ? 'seen' : 'concealed')
  expect(reading.visible).toContain('# Harbour notes\n\nFerries leave on the hour.')
})
