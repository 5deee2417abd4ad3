import { blurred, NUMBER, UNKNOWN } from './marks.ts'

/** What is known about the shell at one point in a script. Never changed in place. */
export interface State {
  /** Every folder that may be the current one, as `$PWD` would spell it. */
  readonly cwds: readonly string[]
  readonly variables: ReadonlyMap<string, string>
}

const MAX_FOLDERS = 4
const DIGITS = new RegExp(`^[\\d${NUMBER}]+$`)

const either = (a: string, b: string) => (DIGITS.test(a) && DIGITS.test(b) ? NUMBER : blurred(a, b))

/** What holds whichever of two paths was taken. Returns `a` itself if `b` adds nothing, so loops can tell when to stop. */
export function join(a: State, b: State | undefined): State {
  if (b === undefined || a === b) return a
  const all = a.cwds.includes(UNKNOWN) ? a.cwds : [...new Set([...a.cwds, ...b.cwds])]
  const cwds = all.length > MAX_FOLDERS ? [...a.cwds, UNKNOWN] : all
  let changed = cwds.length !== a.cwds.length
  const variables = new Map(a.variables)
  for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
    const [first, second] = [a.variables.get(name), b.variables.get(name)]
    const value = first === second ? first : either(first ?? UNKNOWN, second ?? UNKNOWN)
    if (value === undefined || value === first) continue
    variables.set(name, value)
    changed = true
  }
  return changed ? { cwds, variables } : a
}
