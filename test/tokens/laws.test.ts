// Tokens and calls are drawn from a small world, so that random pairs are often related.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { effectsOf } from '../../src/effects/call.ts'
import { type Allowance, type Allowances, allowanceFor, fullName, wideningOf } from '../../src/tokens/allowance.ts'
import { loosenedArgument, offendingArgument } from '../../src/tokens/arguments.ts'
import { accepts, type Constraint, covers, isConstraint } from '../../src/tokens/constraint.ts'
import { objectionOf } from '../../src/tokens/permit.ts'
import { TOOLS } from './support.ts'

const SCALARS = [0, 1, 2, 'a', 'https://x.test', 'https://sub.x.test', null]
const VALUES = [...SCALARS, 0.5, 3, [], [1], [1, 2], ['a'], { a: 1 }, 'https://y.test']
const FOLDERS = ['/', '/w', '/w/a', '/w/ab', '/v']
const HOSTS = ['*', 'x.test', 'sub.x.test', 'y.test']

const some = <T>(values: T[]) => fc.subarray(values)
const typed = (type: string, fields: Record<string, fc.Arbitrary<unknown>> = {}, required = Object.keys(fields)) =>
  fc.record(
    { constraint_type: fc.constant(type), optional: fc.boolean(), ...fields },
    { requiredKeys: ['constraint_type', ...required] as never },
  ) as fc.Arbitrary<Constraint>

const bound = fc.constantFrom(0, 1, 2)
const leaf = fc.oneof(
  typed('wildcard'),
  typed('exact', { value: fc.constantFrom(...VALUES) }),
  typed('one_of', { values: some(SCALARS) }),
  typed('not_one_of', { excluded: some([1, 'a']) }),
  typed('range', { min: bound, max: bound, min_inclusive: fc.boolean(), max_inclusive: fc.boolean() }, []),
  typed('contains', { required: some([1, 2]) }),
  typed('subset', { allowed: some([1, 2, 'a']) }),
  typed('host_in', { hosts: some(HOSTS) }),
)
const nest = (inner: fc.Arbitrary<Constraint>) =>
  fc.oneof(leaf, ...['all', 'any'].map((type) => typed(type, { constraints: fc.array(inner, { maxLength: 2 }) })))
const constraint = nest(nest(leaf))
const rules = fc.dictionary(fc.constantFrom('x', 'constructor', '*'), leaf, { maxKeys: 2 })

const ARGUMENTS = [undefined, ...VALUES].flatMap((value) =>
  [{}, { x: 1 }, { constructor: 1 }, { z: 1 }].flatMap((others) =>
    ['x', 'constructor', 'z'].map((name) => (value === undefined ? others : { ...others, [name]: value })),
  ),
)

/** Checks a law that holds of related pairs, and that enough of the pairs were related to mean something. */
function law<T>(pairs: fc.Arbitrary<[T, T]>, related: (parent: T, child: T) => boolean, holds: typeof related) {
  let seen = 0
  const property = fc.property(pairs, ([parent, child]) => {
    if (!related(parent, parent)) return false
    if (!related(parent, child)) return true
    seen++
    return holds(parent, child)
  })
  fc.assert(property, { seed: 7, numRuns: 3000 })
  expect(seen).toBeGreaterThan(300)
}

test('a constraint that is covered accepts no value that its parent refuses', () =>
  law(
    fc.tuple(constraint, constraint),
    (parent, child) => isConstraint(parent) && covers(parent, child),
    (parent, child) => VALUES.every((value) => !accepts(child, value) || accepts(parent, value)),
  ))

test('rules that are not looser accept no arguments that their parent refuses', () =>
  law(
    fc.tuple(rules, rules),
    (parent, child) => loosenedArgument(parent, child) === undefined,
    (parent, child) => ARGUMENTS.every((args) => offendingArgument(child, args) || !offendingArgument(parent, args)),
  ))

const PLACES = { workspace: ['/w'], cwd: '/w', userHome: '/u', guard: [], scratch: [], external: [], outbound: [] }
const ATTEMPTS = [
  ...FOLDERS.flatMap((folder) => ['read', 'write'].map((tool) => ({ tool, args: { path: `${folder}/f` } }))),
  ...HOSTS.slice(1).map((host) => ({ tool: 'get', args: { url: `https://${host}/` } })),
  ...[1, 2].map((x) => ({ tool: 'unlabelled', args: { x } })),
  { tool: 'clock', args: {} },
].flatMap((call) =>
  [undefined, 's'].flatMap((server) => {
    const effects = effectsOf({ ...call, server }, { tools: TOOLS }, PLACES)
    const tool = fullName({ ...call, server })
    return [false, true].map((tainted) => ({ tool, args: call.args, effects, tainted }))
  }),
)

const pin = fc.constantFrom({}, ...[1, 2].map((value) => ({ x: { constraint_type: 'exact' as const, value } })))
const fields = { args: pin, read: some(FOLDERS), write: some(FOLDERS), hosts: some(HOSTS) }
const allowance: fc.Arbitrary<Allowance> = fc.record(
  { ...fields, cleanOnly: fc.boolean(), whenTainted: pin },
  { requiredKeys: [] },
)
const NAMES = ['read', 'write', 'get', 'unlabelled', 'clock']

/** A parent, and a child that differs from it in a few terms and may name its tools with their server. */
const tokens = fc
  .tuple(
    allowance,
    allowance,
    some(Object.keys({ ...fields, cleanOnly: 0, whenTainted: 0 })),
    fc.boolean(),
    fc.boolean(),
  )
  .map(([parent, other, changed, ...scoped]) => {
    const child = { ...parent, ...Object.fromEntries(changed.map((term) => [term, other[term as keyof Allowance]])) }
    return [parent, child].map((one, at) =>
      Object.fromEntries(NAMES.map((name) => [scoped[at] ? `mcp__s__${name}` : name, one])),
    ) as [Allowances, Allowances]
  })

test('whatever a child permits, its parent permits', () => {
  const permitted = (tools: Allowances) => ATTEMPTS.filter((call) => !objectionOf(allowanceFor(tools, call.tool), call))
  let calls = 0
  law(
    tokens,
    (parent, child) => wideningOf(parent, child) === undefined,
    (parent, child) => {
      const [wider, narrower] = [permitted(parent), permitted(child)]
      calls += narrower.length
      return narrower.every((call) => wider.includes(call))
    },
  )
  expect(calls).toBeGreaterThan(3000)
})

test.each<[Constraint, unknown[], unknown[]]>([
  [{ constraint_type: 'exact', value: { a: 1, b: [2] } }, [{ b: [2], a: 1 }], [{ a: 1 }, '{"a":1,"b":[2]}']],
  [{ constraint_type: 'one_of', values: [1, 'a'] }, [1, 'a'], ['1', true, ['a']]],
  [{ constraint_type: 'not_one_of', excluded: ['a'] }, ['b', 1], ['a', ['a'], { to: 'a' }]],
  [{ constraint_type: 'range', min: 1, max: 5, max_inclusive: false }, [1, 4.9], [0, 5, '3', null]],
  [{ constraint_type: 'contains', required: ['a'] }, [['b', 'a']], [['b'], 'a']],
  [{ constraint_type: 'subset', allowed: ['a', 'b'] }, [[], ['b']], [['a', 'c'], 'a']],
  [
    { constraint_type: 'host_in', hosts: ['x.test'] },
    ['https://x.test/a@b', 'http://SUB.x.test.:81', 'x.test/page'],
    ['https://ax.test', 'https://x.test.y.test', 'https://x.test\\@y.test', 'https:/\\y.test@x.test', 'file://x.test/'],
  ],
])('%j accepts and refuses what it should', (rule, good, bad) => {
  expect([...good, ...bad].filter((value) => accepts(rule, value))).toEqual(good)
})
