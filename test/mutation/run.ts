// Takes out one enforcement check at a time, and expects a test to notice: `npm run mutate [-- FILTER…]`.
// The change is made in memory as the source is loaded, so code that a test runs from dist/ is out of its reach.
import { Writable } from 'node:stream'
import { createVitest, type TestCase } from 'vitest/node'
import { packageFile } from '../../src/install.ts'
import { CHECKS, type Check } from './checks.ts'
import { isFailedAssertion } from './outcome.ts'

let removed: Check | undefined

const removal = {
  name: 'remove-check',
  enforce: 'pre' as const,
  transform(source: string, path: string) {
    const check = removed
    return check && path === packageFile(check.file) ? source.replace(check.snippet, () => check.replacement) : null
  },
}

const silence = new Writable({ write: (_chunk, _encoding, done) => done() })
const vitest = await createVitest(
  'test',
  { watch: false, bail: 1, maxWorkers: 1, reporters: [{}] },
  { plugins: [removal] },
  { stdout: silence, stderr: silence },
)

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

async function run(testFile: string, names: string[]): Promise<TestCase[]> {
  vitest.setGlobalTestNamePattern(new RegExp(names.map(literally).join('|')))
  const specification = vitest.getRootProject().createSpecification(packageFile(testFile))
  const { testModules } = await vitest.runTestSpecifications([specification])
  return testModules
    .filter(({ moduleId }) => moduleId === specification.moduleId)
    .flatMap(({ children }) => [...children.allTests()])
}

async function runWithout(check: Check): Promise<TestCase[]> {
  removed = check
  vitest.invalidateFile(packageFile(check.file))
  try {
    return await run(check.testFile, [check.testName])
  } finally {
    removed = undefined
    vitest.invalidateFile(packageFile(check.file))
  }
}

const nameOf = ({ fullName }: TestCase): string => fullName.replaceAll(' > ', ' ')
const hasPassed = (test: TestCase): boolean => test.result().state === 'passed'

/** `intact` is how the file's tests fared with every check in place. */
async function judge(check: Check, intact: TestCase[]): Promise<[verdict: string, detail: string]> {
  const named = intact.filter((test) => nameOf(test).includes(check.testName))
  if (named.length === 0 || !named.every(hasPassed)) return ['unproven', 'Its tests do not pass as the code stands.']
  const tests = (await runWithout(check)).filter((test) => nameOf(test).includes(check.testName))
  const failed = tests.find((test) => test.result().errors?.some(isFailedAssertion))
  if (failed) return ['killed', nameOf(failed)]
  if (tests.length > 0 && tests.every(hasPassed)) return ['survived', `All of "${check.testName}" still pass.`]
  const [error] = tests.flatMap((test) => test.result().errors ?? [])
  return ['unproven', error?.message ?? 'Without the check, the tests do not load.']
}

const filters = process.argv.slice(2)
const chosen = CHECKS.filter(
  ({ file, snippet }) => filters.length === 0 || filters.some((text) => file.includes(text) || snippet.includes(text)),
)

let killed = 0
await vitest.standalone()
for (const testFile of new Set(chosen.map((check) => check.testFile))) {
  const checks = chosen.filter((check) => check.testFile === testFile)
  const intact = await run(
    testFile,
    checks.map(({ testName }) => testName),
  )
  for (const check of checks) {
    const [verdict, detail] = await judge(check, intact)
    if (verdict === 'killed') killed++
    console.log(`${verdict.padEnd(8)} ${check.file}: ${check.snippet}\n         ${testFile}: ${detail.split('\n')[0]}`)
  }
}
await vitest.close()

console.log(`\nA test failed for ${killed} of ${chosen.length} checks.`)
process.exitCode = killed > 0 && killed === chosen.length ? 0 : 1
