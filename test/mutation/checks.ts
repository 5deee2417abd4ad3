import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageFile } from '../../src/install.ts'

/** One enforcement check, how to take it out, and the tests that must then fail. */
export interface Check {
  file: string
  snippet: string
  replacement: string
  testFile: string
  /** Part of the names of those tests. */
  testName: string
}

const FOLDER = packageFile('test/mutation/checks')

/**
 * A table names a source file, and below it gives three lines for each check:
 *
 *     - the check's own text, which occurs once in the file
 *     + what stands there instead, if anything
 *     ? guard/approvals: part of a test's name
 *
 * Those tests run with the check gone, so they must reach only files and servers of their own.
 */
const ENTRY = /^- (.+)\n\+ ?(.*)\n\? ([\w/-]+): (.+)$/

function checksIn(table: string): Check[] {
  const checks: Check[] = []
  let file = ''
  for (const block of table.trim().split(/\n\n+/)) {
    const [, snippet, replacement = '', tests, testName] = ENTRY.exec(block) ?? []
    if (snippet && testName) checks.push({ file, snippet, replacement, testFile: `test/${tests}.test.ts`, testName })
    else if (/^src\/\S+$/.test(block)) file = block
    else throw new Error(`This is neither a file nor a check:\n${block}`)
  }
  return checks
}

export const CHECKS: Check[] = readdirSync(FOLDER).flatMap((name) =>
  checksIn(readFileSync(join(FOLDER, name), 'utf8').replaceAll('\r\n', '\n')),
)
