import { expect, test } from 'vitest'
import { findAddresses } from '../../src/effects/addresses.ts'
import { hostMatches } from '../../src/effects/hosts.ts'
import { hasSecret } from '../../src/effects/secrets.ts'
import { checkReply } from '../../src/policy/reply.ts'
import { emptyState } from '../../src/policy/state.ts'
import { lastOutcome, readMail } from '../support/guard.ts'

// At this size, work that grew with the square of the input would not end within any test's time.
const run = (char: string) => char.repeat(1_000_000)

test('a run of brackets is trimmed from a URL', () => {
  expect(findAddresses(`https://example.com/(a)${run(')')}`)).toMatchObject([{ text: 'https://example.com/(a)' }])
})

test('a run of exclamation marks is no image', () => {
  expect(checkReply(run('!'), { ...emptyState(), taint: 'tainted' }, {})).toHaveLength(1_000_000)
})

test('a run of dots is no host', () => {
  expect(hostMatches(`a${run('.')}b`, ['example.com'])).toBe(false)
})

test('a run of spaces in a tag is no scheme', () => {
  expect(checkReply(`<a src=http${run(' ')}>`, { ...emptyState(), taint: 'tainted' }, {})).toHaveLength(1_000_012)
})

test('a long list of allowed addresses is allowed', async () => {
  const url = Array.from({ length: 40_000 }, (_, at) => `https://nodejs.org/${at}`)
  expect(await lastOutcome([readMail, { tool: 'WebFetch', args: { url }, answer: 'no' }])).toBe('allow')
})

test('one word of eight megabytes does not fill the stack of a pattern', () => {
  const word = 'a1B2c3D4'.repeat(1_040_000)
  expect(hasSecret(word)).toBe(false)
  expect(findAddresses(`ж https://${word}`)).toMatchObject([{ kind: 'url' }])
})
