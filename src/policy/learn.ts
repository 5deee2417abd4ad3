import type { CallEffects } from '../effects/call.ts'
import { webUrl } from '../effects/hosts.ts'
import { GLOVEBOX } from '../effects/labels/glovebox.ts'
import { hasSecret } from '../effects/secrets.ts'
import { isRecord, own, stringsOf, walk } from '../json.ts'
import type { PolicyConfig } from './config.ts'
import type { Facts } from './events.ts'
import { isMember, itemKey, keyAt } from './named.ts'
import { isPublic, type Provenance } from './provenance.ts'
import { fold, foldName, urlKeys, urlsIn, wordsOf } from './words.ts'

/** A result as the guard has read it. */
export interface Result {
  /** Its parts, parsed where they were JSON. */
  values: unknown[]
  /** All of its text, seen or not. */
  text: string
  /** The links that a person sees, and the page's address after redirects. */
  links: readonly string[]
  pageUrl?: string | undefined
  clean: boolean
  error: boolean
}

/** Each of these only ever spares a question, so dropping the excess is safe. */
const MOST_PER_RESULT = 2000
const HANDLE = /^(?=.*\d)[\w.:-]{8,128}$/

const textOf = (value: unknown): string[] =>
  typeof value === 'string' || typeof value === 'number' ? [String(value)] : []

/** `attendees.email` is that field of each attendee. */
const valuesAt = (record: unknown, path: string): unknown[] =>
  path.split('.').reduce((nodes, name) => nodes.flatMap((node) => (isRecord(node) ? own(node, name) : [])), [record])

/** The outermost objects that have these fields. What is nested in one may be a stranger's own data. */
function recordsWith(values: unknown[], ...fields: string[]): ((field: string) => string[])[] {
  const fits = (node: unknown): node is Record<string, unknown> =>
    isRecord(node) && fields.every((field) => Object.hasOwn(node, field))
  return [...walk(values, (node) => !fits(node))]
    .filter(fits)
    .map((record) => (field) => valuesAt(record, field).flatMap(textOf))
}

/** What the label says that the result's fields mean. */
function structuredFacts(call: CallEffects, { values }: Result, config: PolicyConfig): Facts {
  const { effect, returns = {} } = call.label ?? {}
  const { items, contacts, channels, directory } = returns
  const facts: Facts = {}
  if (items) {
    const records = recordsWith(values, items.id, items.name)
    const made = effect === 'write' && call.args.item.length === 0 && records.length === 1
    const alone = made && call.label?.private === true && call.args.destination.length === 0
    facts.items = records.map((field) => ({
      key: itemKey(call, field(items.id).join()),
      name: fold(field(items.name).join()),
      ...(items.people && config.trust?.eventInvitees && { people: field(items.people).map(foldName) }),
      ...(made && { made, alone }),
    }))
  }
  if (contacts) {
    facts.contacts = recordsWith(values, contacts.name, contacts.address).flatMap((field) =>
      field(contacts.address).map((address) => ({
        name: fold(field(contacts.name).join()),
        address: foldName(address),
      })),
    )
  }
  if (channels) {
    facts.contacts = recordsWith(values, channels.id, channels.name).map((field) => ({
      name: `#${foldName(field(channels.name).join())}`,
      address: foldName(field(channels.id).join()),
    }))
  }
  if (directory) {
    const names =
      directory === true
        ? values.flat().flatMap(textOf)
        : recordsWith(values, directory).flatMap((field) => field(directory))
    facts.directory = names.map((name) => keyAt(call, foldName(name)))
  }
  return facts
}

/** URLs and values that may spare a question later. Only a clean result gives any. */
function vouchingFacts(call: CallEffects, result: Result, { origin }: Provenance, config: PolicyConfig): Facts {
  const { urls, posts } = call.label?.returns ?? {}
  const facts: Facts = {}
  if (urls && origin === 'web') {
    // A hit on this machine or its network is no page of the public web, and a GET there can do things.
    facts.links = recordsWith(result.values, urls).flatMap((field) => field(urls).filter(isPublic).flatMap(urlKeys))
  } else if (call.label === GLOVEBOX.web_fetch && origin === 'web') {
    const page = webUrl(result.pageUrl ?? call.args.destination[0] ?? '')?.origin
    facts.links = result.links.filter((link) => webUrl(link)?.origin === page).flatMap(urlKeys)
  }
  if (posts && config.trust?.memberLinks) {
    facts.memberLinks = recordsWith(result.values, posts.author, posts.text)
      .filter((field) => isMember(config, field(posts.author).join()))
      .flatMap((field) => field(posts.text).flatMap(urlsIn))
  }
  const fields = (fits: (value: string) => boolean) =>
    stringsOf(result.values.filter((value) => typeof value === 'object')).filter(
      (value) => fits(value) && !hasSecret(value),
    )
  if (config.trust?.privateTitles) {
    facts.values = fields((value) => value.length <= 80 && !value.includes('\n')).map((value) =>
      wordsOf(fold(value)).join(' '),
    )
  }
  if (call.server !== undefined)
    facts.handles = fields((value) => HANDLE.test(value)).map((value) => keyAt(call, value))
  for (const key of ['links', 'memberLinks', 'values', 'handles'] as const) {
    facts[key] &&= [...new Set(facts[key])].slice(0, MOST_PER_RESULT)
  }
  return facts
}

/** What the policy may remember of a result. */
export function learn(call: CallEffects, result: Result, provenance: Provenance, config: PolicyConfig): Facts {
  const { acts, label } = call
  const readsSecret = acts.some((act) => act.kind === 'reveal' || (act.kind === 'read' && act.file.secret))
  const sensitive = label?.sensitive === true || readsSecret || hasSecret(result.text)
  const facts: Facts = {
    sensitive,
    private: sensitive || (provenance.kind === 'external' && provenance.origin !== 'web'),
    ...(call.args.destination.length > 0 && { shared: call.args.item.map((id) => itemKey(call, id)) }),
    ...(!result.error && {
      fetched: acts.flatMap((act) => (act.kind === 'fetch' ? urlKeys(act.url) : [])),
      found: acts.flatMap((act) => (act.kind === 'read' && !act.file.external ? [act.file.path] : [])),
      ...structuredFacts(call, result, config),
      ...(result.clean && vouchingFacts(call, result, provenance, config)),
    }),
  }
  return Object.fromEntries(Object.entries(facts).filter(([, fact]) => fact === true || (fact && fact.length > 0)))
}
