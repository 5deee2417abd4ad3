import { expect, test } from 'vitest'
import { fateOf, read } from './support.ts'
import { TECHNIQUES } from './techniques.ts'

// oracle.test.ts checks each row's label against Chromium.
test.each(TECHNIQUES)('$row', async ({ html, seen }) => {
  expect(fateOf(await read(html))).toBe(seen ? 'seen' : 'concealed')
})
