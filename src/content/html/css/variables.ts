import { type Budget, BYTES, TooComplex } from '../budget.ts'
import { functionOf, isMark, MAX_NESTING, parseValues, type Value } from './values.ts'

const SUBSTITUTION = /^(?:var|env)$/

/** A desktop window has no notch or on-screen keyboard to keep clear of. */
const NO_INSET = parseValues('0px')
const environment = (name: string): Value[] | undefined =>
  /^(?:safe-area|keyboard)-inset-(?:top|right|bottom|left)$/.test(name) ? NO_INSET : undefined

export const needsSubstitution = (values: Value[]): boolean =>
  values.some((value) => SUBSTITUTION.test(functionOf(value) ?? '') || needsSubstitution(value.children))

/** The custom properties that one element sets. Each is resolved when it is first used. */
export class Variables {
  readonly #declared: ReadonlyMap<string, Value[] | undefined>
  readonly #parent: Variables | undefined
  readonly #budget: Budget
  readonly #resolved = new Map<string, Value[] | undefined>()
  readonly #resolving: string[] = []
  readonly #cyclic = new Set<string>()

  constructor(declared: ReadonlyMap<string, Value[] | undefined>, parent: Variables | undefined, budget: Budget) {
    this.#declared = declared
    this.#parent = parent
    this.#budget = budget
  }

  get(name: string, depth = 0): Value[] | undefined {
    for (let owner: Variables | undefined = this; owner; owner = owner.#parent) {
      this.#budget.spend(1)
      if (owner.#declared.has(name)) return owner.#resolve(name, depth)
    }
    return undefined
  }

  /** The values with each `var()` replaced, or nothing if one of them has no value. */
  substitute(values: Value[], depth = 0): Value[] | undefined {
    if (depth > MAX_NESTING) throw new TooComplex()
    const result: Value[] = []
    for (const value of values) {
      const replacement = this.#replace(value, depth + 1)
      if (!replacement) return undefined
      for (const part of replacement) result.push(part)
    }
    this.#budget.keep(BYTES.token * result.length)
    return result
  }

  #replace(value: Value, depth: number): Value[] | undefined {
    if (!SUBSTITUTION.test(functionOf(value) ?? '')) {
      this.#budget.spend(1)
      if (value.children.length === 0) return [value]
      const children = this.substitute(value.children, depth)
      return children && [{ ...value, children }]
    }
    const [name, comma, ...fallback] = value.children
    const found = value.name === 'var' ? this.get(name?.text ?? '', depth) : environment(name?.text ?? '')
    const chosen = found ?? (isMark(comma, ',') ? fallback : undefined)
    // Going through a found value again copies it, which charges each use in full: ten variables that each name the
    // last one ten times would otherwise make a billion values.
    return chosen && this.substitute(chosen, depth)?.map((part, at) => (at ? part : { ...part, spaced: true }))
  }

  #resolve(name: string, depth: number): Value[] | undefined {
    if (this.#resolved.has(name)) return this.#resolved.get(name)
    const loop = this.#resolving.indexOf(name)
    if (loop >= 0) {
      for (const member of this.#resolving.slice(loop)) this.#cyclic.add(member)
      return undefined
    }
    const declared = this.#declared.get(name)
    this.#resolving.push(name)
    const values = declared && this.substitute(declared, depth)
    this.#resolving.pop()
    this.#resolved.set(name, this.#cyclic.has(name) ? undefined : values)
    return this.#resolved.get(name)
  }
}
