import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packageFile } from '../../src/install.ts'
import { CHECKS } from './checks.ts'
import { isFailedAssertion } from './outcome.ts'

test('each listed check is still in its file, once, and its test file is there', () => {
  const stale = CHECKS.filter(
    ({ file, snippet, testFile }) =>
      readFileSync(packageFile(file), 'utf8').split(snippet).length !== 2 || !existsSync(packageFile(testFile)),
  )
  expect(CHECKS).not.toEqual([])
  expect(stale.map(({ file, snippet }) => `${file}: ${snippet}`)).toEqual([])
})

const assertion = { name: 'AssertionError', message: "expected 'allow' to be 'ask'" }

test.each([
  [assertion, true],
  [{ name: 'Error', message: 'Property failed after 3 tests', cause: assertion }, true],
  [{ ...assertion, cause: { message: 'Matcher did not succeed in time.' } }, false],
  [{ name: 'Error', message: 'Test timed out in 120000ms.' }, false],
  [{ name: 'ReferenceError', message: 'state is not defined' }, false],
])('%j shows that a check was missed: %s', (error, counts) => {
  expect(isFailedAssertion(error)).toBe(counts)
})
