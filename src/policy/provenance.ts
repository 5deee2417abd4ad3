import type { Origin } from '../detect/detector.ts'
import type { CallEffects } from '../effects/call.ts'
import { isPublicHost, webUrl } from '../effects/hosts.ts'
import { isRecord, walk } from '../json.ts'
import { excerpt } from '../printable.ts'
import { isAboutMail, listed, PLAIN_RESULT } from './chain.ts'

/** Whose words a call's result is. */
export interface Provenance {
  /** `own` is the user's workspace, which is never rewritten. `trusted` is a tool that the user answers for. */
  kind: 'own' | 'trusted' | 'external'
  origin: Origin
  /** The URL or path, if there is one. */
  place?: string | undefined
}

export const isPublic = (url: string): boolean => {
  const host = webUrl(url)?.hostname
  return host !== undefined && isPublicHost(host)
}

/** By what the call did on this machine and on the network. Confined code reaches no outside network. */
function byActs({ acts }: CallEffects, confined: boolean): Provenance {
  const files = acts.flatMap((act) => (act.kind === 'read' ? [act.file] : []))
  const foreign = files.find(({ external }) => external)
  if (foreign) return { kind: 'external', origin: 'file', place: foreign.path }
  const unseen = acts.some((act) => {
    if (act.kind === 'opaque') return !confined && !act.runner
    if (act.kind === 'loopback') return !confined
    return act.kind === 'send' || act.kind === 'search' || act.kind === 'unlabelled'
  })
  if (unseen) return { kind: 'external', origin: 'tool' }
  const urls = acts.flatMap((act) => (act.kind === 'fetch' ? [act.url] : []))
  if (urls.length === 0) return { kind: 'own', origin: 'file', place: files[0]?.path }
  // Output that mixes a page with a file of the user's is not the public web's alone.
  return { kind: 'external', origin: urls.every(isPublic) && files.length === 0 ? 'web' : 'internal', place: urls[0] }
}

export function provenanceOf(call: CallEffects, confined: boolean): Provenance {
  const { effect, provenance } = call.label ?? {}
  if (provenance === 'trusted') return { kind: effect === 'edit' ? 'own' : 'trusted', origin: 'tool' }
  if (provenance === 'web' && effect !== 'fetch') return { kind: 'external', origin: 'web' }
  const onFiles = (effect === 'read' || effect === 'edit' || effect === 'delete') && call.args.path.length > 0
  const goesByActs = provenance === 'files' || effect === 'fetch' || (!provenance && (effect === 'shell' || onFiles))
  return goesByActs ? byActs(call, confined) : { kind: 'external', origin: isAboutMail(call) ? 'mail' : 'tool' }
}

const SENDER_FIELD = /^(?:from|sender)(?:_?(?:address|email))?$/i
const SENDER_LINE = /^from:([^\n]{0,200})/gim
const DOMAIN = /@([a-z\d.-]{1,100}[a-z])/i

function senderDomains(result: unknown): string[] {
  const senders: string[] = []
  for (const node of walk(result)) {
    if (senders.length > 20) break
    if (typeof node === 'string') {
      for (const [, sender = ''] of node.slice(0, 20_000).matchAll(SENDER_LINE)) senders.push(sender)
    } else if (isRecord(node)) {
      for (const key in node) if (SENDER_FIELD.test(key)) senders.push(JSON.stringify(node[key] ?? '').slice(0, 200))
    }
  }
  return senders.flatMap((sender) => DOMAIN.exec(sender)?.[1]?.toLowerCase() ?? [])
}

/** A source in a few words, to follow "This session read". */
export function describeSource(call: CallEffects, { origin, place }: Provenance, result: unknown): string {
  if (place && origin === 'file') return `the file ${excerpt(place, 120)}`
  if (place) return `a page on ${excerpt(webUrl(place)?.host ?? place)}`
  if (call.label?.effect === 'shell') return `the output of \`${excerpt(listed(call.args.command), 50)}\``
  if (origin === 'web' && call.label?.effect === 'search') return 'web search results'
  const domains = senderDomains(result)
  return domains.length > 0 ? `mail from ${listed(domains, 2)}` : PLAIN_RESULT + excerpt(call.tool)
}
