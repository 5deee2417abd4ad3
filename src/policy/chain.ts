import { LRUCache } from 'lru-cache'
import { findAddresses } from '../effects/addresses.ts'
import type { CallEffects } from '../effects/call.ts'
import { webUrl } from '../effects/hosts.ts'
import { maskSecrets } from '../effects/secrets.ts'
import { excerpt } from '../printable.ts'
import type { SessionState } from './state.ts'

/** An agent names the same few paths again and again, and looking for secrets in one costs as much as deciding. */
const shown = new LRUCache<string, string>({ max: 32, memoMethod: (value) => excerpt(maskSecrets(value), 120) })

/** "a, b and 3 more". `unlisted` counts values that the caller did not pass. */
export function listed(values: readonly string[], most = 3, unlisted = 0): string {
  const distinct = [...new Set(values)]
  const words = distinct.slice(0, most).map((value) => shown.memo(value.slice(0, 1000)))
  const rest = distinct.length - words.length + unlisted
  if (rest > 0) words.push(`${rest} more`)
  const last = words.pop() ?? ''
  return words.length > 0 ? `${words.join(', ')} and ${last}` : last
}

export const isAboutMail = ({ tool, server }: CallEffects): boolean => /mail/i.test(`${server ?? ''} ${tool}`)

/** Where the call goes. For an unlabelled tool, that is any address in its arguments. */
export function targetsOf(call: CallEffects): string[] {
  const urls = call.acts.flatMap((act) => (act.kind === 'fetch' ? [act.url] : act.kind === 'send' ? act.hosts : []))
  if (call.label) return [...new Set([...call.args.destination, ...urls])]
  const addresses = findAddresses(call.strings.join('\n').slice(0, 20_000))
  return [...new Set(addresses.filter(({ kind }) => kind !== 'host').map(({ text }) => text))]
}

/** What the call wants, to follow "it wants to". */
export function intentOf(call: CallEffects): string {
  const { label, args, acts } = call
  const tool = excerpt(call.tool)
  const effect = label?.effect ?? (isAboutMail(call) && /send/i.test(tool) ? 'message' : undefined)
  if (effect === 'shell') return `run \`${listed(args.command)}\``
  const to = listed(targetsOf(call))
  const files = listed(acts.flatMap((act) => ('file' in act ? [act.file.path] : [])))
  if (effect === 'message' && to) return `send ${isAboutMail(call) ? 'mail' : 'a message'} to ${to}`
  if (effect === 'send' && to) return `send data to ${to}`
  if (effect === 'fetch' && to) return `fetch ${to}`
  if (effect === 'read' && files) return `read ${files}`
  if (effect === 'edit' && files) return `change ${files}`
  if (effect === 'delete' && files) return `delete ${files}`
  const objects = to || listed([...args.title, ...args.item])
  return objects ? `use ${tool} for ${objects}` : `use ${tool}`
}

/** How a source is described when nothing more is known of it. */
export const PLAIN_RESULT = 'the result of '

const NAMED_SOURCES = 3

/**
 * Cause and effect in one sentence, which is what a person needs in order to decide. It names the telling sources
 * first: one that was not clean, one that shares a host with the destination, then the latest that are not plain.
 */
export function chainOf({ worst, sources, counts }: SessionState, call: CallEffects, intent: string): string {
  const hosts = targetsOf(call)
    .slice(0, 5)
    .flatMap((target) => webUrl(target)?.hostname ?? [])
  const latest = sources.map(({ description }) => description).reverse()
  const telling = new Set([
    ...(worst ? [worst.description] : []),
    ...latest.filter((description) => hosts.some((host) => description.includes(host))),
    ...latest.filter((description) => !description.startsWith(PLAIN_RESULT)),
    ...latest,
  ])
  const named = [...telling].slice(0, NAMED_SOURCES)
  const others = counts.sources - latest.filter((description) => named.includes(description)).length
  return `This session read ${listed(named, NAMED_SOURCES, others)}; now it wants to ${intent}.`
}
