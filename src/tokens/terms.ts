// What a person asks of a new token. A term that is misread could be a restriction that is lost, so none is guessed at.
import { GloveboxError } from '../errors.ts'
import { isRecord, own, recordOf } from '../json.ts'
import { excerpt } from '../printable.ts'
import { type Allowance, type Allowances, isArgumentRules, isReach, LIMITS } from './allowance.ts'
import { isKeyText, type PrivateKey, type PublicKey, pairOf } from './keys.ts'
import { isCount, isString } from './shape.ts'

/** What a new token permits. Fields of `Allowance` hold for every tool; what a child leaves out, it inherits. */
export interface Terms extends Allowance {
  /** Names, or each name with what differs for that tool. */
  tools?: readonly string[] | Allowances | undefined
  /** Default: an hour for a root, and what is left of the parent's life for a child. */
  seconds?: number | undefined
  /** How many times more it may be delegated. Default: 3 for a root, and all that is left for a child. */
  depth?: number | undefined
  /** Default: a new key. Give a public key, and the private one never leaves its holder. */
  holder?: PublicKey | PrivateKey | undefined
}

const [FOLDERS, FLAG] = ['a list of up to 256 folders', 'true or false']
const RULES = 'an object that gives each argument a constraint, such as {"constraint_type":"exact","value":1}'

const EXPECTED: Record<keyof Allowance, string> = {
  read: FOLDERS,
  write: FOLDERS,
  untrusted: FOLDERS,
  cleanOnly: FLAG,
  taints: FLAG,
  args: RULES,
  whenTainted: RULES,
  hosts: 'a list of up to 256 names such as example.com, which includes its subdomains: no scheme, port or "*."',
  limits: `an object with whole numbers for any of ${LIMITS.join(', ')}`,
}

export const usage = (message: string) => new GloveboxError('ERR_USAGE', message)

const JSON_KIND = /^\[object (?:Undefined|Null|Boolean|Number|String|Array|Object)\]$/

/** Fields that are `undefined` count as left out. What else JSON would drop, such as a Map, is refused. */
function asSigned<T>(value: T): T {
  const keep = (name: string, field: unknown) => {
    if (JSON_KIND.test(Object.prototype.toString.call(field))) return field
    throw usage(`The term "${excerpt(name)}" is not plain JSON.`)
  }
  return JSON.parse(JSON.stringify(value, keep))
}

/** `given` on top of `base`. Untrusted folders add up, and each limit is replaced on its own. */
export const layered = (base: Allowance, given: Allowance): Allowance => ({
  ...base,
  ...given,
  ...(base.limits && { limits: { ...base.limits, ...given.limits } }),
  ...(base.untrusted && { untrusted: [...new Set([...base.untrusted, ...(given.untrusted ?? [])])] }),
})

function checked(allowance: unknown): Allowance {
  if (!isRecord(allowance)) throw usage('The terms of a tool are an object. To refuse a tool, leave it out.')
  for (const [term, value] of Object.entries(allowance)) {
    if (term === 'args' ? isArgumentRules(value) : isReach({ [term]: value })) continue
    const expected = own(EXPECTED, term)
    throw usage(expected ? `The term "${term}" must be ${expected}.` : `There is no term "${excerpt(term)}".`)
  }
  return allowance
}

/** What `terms` ask for each tool. Throws unless every term has the right form. */
export function askedIn(terms: Terms, otherwise: readonly string[]): [string, Allowance][] {
  const { seconds = 1, depth = 0, holder, ...rest } = terms
  if (!isCount(seconds) || seconds === 0) throw usage("A token's lifetime is a whole number of seconds, 1 or more.")
  if (!isCount(depth)) throw usage("A token's depth is a whole number.")
  if (holder !== undefined && !isKeyText(holder?.x)) throw usage('The holder is not an Ed25519 key.')
  if (holder && 'd' in holder) pairOf(holder)

  const { tools = otherwise, ...shared } = asSigned(rest)
  checked(shared)
  const named = Array.isArray(tools) ? tools.map((name) => [name, {}]) : Object.entries(recordOf(tools))
  if (!named.every(([name]) => isString(name) && !name.includes('*')))
    throw usage('Each tool needs its own name. There are no patterns, such as "*".')
  if (named.length === 0) throw usage('A token needs a list of at least one tool.')
  return named.map(([name, given]) => {
    const allowance = layered(shared, checked(given))
    return [name, allowance.whenTainted ? { ...allowance, cleanOnly: true } : allowance]
  })
}
