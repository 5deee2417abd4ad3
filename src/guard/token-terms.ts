import { homedir } from 'node:os'
import { domainToASCII } from 'node:url'
import { resolvePath } from '../effects/path-resolve.ts'
import { withoutTilde } from '../home.ts'
import { isRecord } from '../json.ts'
import type { Allowance } from '../tokens/allowance.ts'
import type { Terms } from '../tokens/terms.ts'
import { signChild, type Token } from '../tokens/token.ts'
import { objectWith } from '../usage.ts'

const aRecord = objectWith({})

export const realFolder = (folder: string): string =>
  folder && resolvePath(withoutTilde(folder, homedir()), process.cwd()).path

const plainHost = (host: string): string => (/[/@?#\\]/.test(host) ? host : domainToASCII(host) || host)

const SPELLINGS = { read: realFolder, write: realFolder, untrusted: realFolder, hosts: plainHost }

/** What is not a list of strings is left as it is, for the check of the terms to name. */
function spelt<A extends Allowance>(allowance: A): A {
  if (!isRecord(allowance)) return allowance
  const lists = Object.entries(SPELLINGS).flatMap(([field, spell]) => {
    const list: unknown = allowance[field as keyof typeof SPELLINGS]
    return Array.isArray(list) ? [[field, list.map((one) => (typeof one === 'string' ? spell(one) : one))]] : []
  })
  return { ...allowance, ...Object.fromEntries(lists) }
}

/** Terms as a person writes them, with each folder made absolute and free of symlinks, and each host in ASCII. */
export function resolvedTerms(terms: Terms): Terms {
  aRecord(terms, 'terms')
  const { tools } = terms
  if (!isRecord(tools)) return spelt(terms)
  return { ...spelt(terms), tools: Object.fromEntries(Object.entries(tools).map(([name, own]) => [name, spelt(own)])) }
}

/**
 * A narrower token for a sub-agent or a tool, made offline. What `terms` leave out is inherited.
 * Throws ERR_TOKEN_WIDENS if they ask for anything that `token` does not permit.
 */
export const deriveToken = (token: Token, terms: Terms = {}): Token =>
  signChild(token, resolvedTerms(terms), Date.now())
