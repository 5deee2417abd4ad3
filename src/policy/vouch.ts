import { hostMatches, isAmbiguous, webUrl } from '../effects/hosts.ts'
import type { PolicyConfig } from './config.ts'
import { standingOfUrl } from './standing.ts'
import type { SessionState } from './state.ts'
import { urlKey } from './words.ts'

/** First-party documentation with no user content: nobody hostile can read these hosts' logs or write their pages. */
const DOCUMENTATION_HOSTS: ReadonlySet<string> = new Set([
  'developer.mozilla.org',
  'doc.rust-lang.org',
  'docs.python.org',
  'git-scm.com',
  'nodejs.org',
  'react.dev',
  'www.rfc-editor.org',
])

/** The choice among vouched links leaks a few bits a fetch, so the number of choices is capped. */
export const FETCHES_PER_REQUEST = 20

export type Voucher = 'allowed-host' | 'typed' | 'member-link' | 'link'

/** Who answers for this URL, if anyone does. Text that a model wrote never does. */
export function voucherFor(address: string, state: SessionState, config: PolicyConfig): Voucher | undefined {
  const url = webUrl(address)
  const key = urlKey(address)
  if (config.strict || !url || !key || isAmbiguous(address)) return undefined
  const standing = standingOfUrl(state.requests, key)
  if (standing === 'ruled-out') return undefined
  const listed = DOCUMENTATION_HOSTS.has(url.host) || hostMatches(url.hostname, config.fetch?.allow ?? [])
  if (listed && !url.username && !url.password) return 'allowed-host'
  // The parser drops `/DATA/..`, but a client may send it as it stands.
  if (/\/(?:\.|%2e){2}(?:[/?#]|$)/i.test(address)) return undefined
  if (standing === 'named') return 'typed'
  if (config.trust?.memberLinks && state.memory.memberLinks.has(key)) return 'member-link'
  return !state.memory.private && state.memory.links.has(key) ? 'link' : undefined
}
