import { expect, test } from 'vitest'
import { findAddresses } from '../../src/effects/addresses.ts'
import { hostMatches } from '../../src/effects/hosts.ts'
import { checkReply } from '../../src/policy/reply.ts'
import { emptyState } from '../../src/policy/state.ts'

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
