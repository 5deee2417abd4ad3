import { isRecord, own } from '../json.ts'
import { accepts, type Constraint, covers } from './constraint.ts'

/**
 * What a tool's arguments may be. With no rules, anything goes. Otherwise each named argument must be given unless it
 * is `optional`, and any other is refused unless `*` has a rule for it.
 */
export type ArgumentRules = Readonly<Record<string, Constraint>>

const OTHERS = '*'
const NOTHING: Constraint = { constraint_type: 'one_of', values: [] }

const isOpen = (rules: ArgumentRules): boolean => Object.keys(rules).length === 0

const ruleFor = (rules: ArgumentRules, name: string): Constraint => own(rules, name) ?? own(rules, OTHERS) ?? NOTHING

const requires = (rules: ArgumentRules, name: string): boolean =>
  name !== OTHERS && Object.hasOwn(rules, name) && rules[name]?.optional !== true

/** The name of an argument that breaks the rules, or that they miss. `*` if the arguments have no names. */
export function offendingArgument(rules: ArgumentRules, args: unknown): string | undefined {
  if (isOpen(rules)) return undefined
  if (!isRecord(args)) return OTHERS
  return [...Object.keys(rules), ...Object.keys(args)].find((name) =>
    Object.hasOwn(args, name) ? !accepts(ruleFor(rules, name), args[name]) : requires(rules, name),
  )
}

/** The name of an argument about which the child's rules are looser than the parent's. */
export function loosenedArgument(parent: ArgumentRules, child: ArgumentRules): string | undefined {
  if (isOpen(parent)) return undefined
  if (isOpen(child)) return Object.keys(parent)[0]
  return [...Object.keys(parent), ...Object.keys(child)].find(
    (name) =>
      (requires(parent, name) && !requires(child, name)) || !covers(ruleFor(parent, name), ruleFor(child, name)),
  )
}
