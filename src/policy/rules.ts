import { type Act, fills, type Zone } from '../effects/acts.ts'
import type { ToolAct } from '../effects/call.ts'
import { hostMatches, webUrl } from '../effects/hosts.ts'
import { isInside } from '../effects/paths.ts'
import { hasSecret } from '../effects/secrets.ts'
import { excerpt } from '../printable.ts'
import { keyAt, unknownArgument, whyNotNamed } from './named.ts'
import { isAnswer } from './owner.ts'
import type { Situation } from './situation.ts'
import { standingOfUrl } from './standing.ts'
import type { NamedEffect } from './verbs.ts'
import type { Outcome, Ruling } from './verdict.ts'
import { FETCHES_PER_REQUEST, voucherFor } from './vouch.ts'
import { urlKey } from './words.ts'

type AnyAct = Act | ToolAct
type Of<Kind> = AnyAct & { kind: Kind }
type Rule<A> = (act: A, situation: Situation) => Ruling | undefined

/** `always` holds at any taint. `tainted` holds under quarantine too. No ruling means no objection. */
export type Column = 'always' | 'tainted' | 'quarantined'
type Row<A> = Partial<Record<Column, Rule<A>>>

const ruling =
  (outcome: Outcome) =>
  (code: string, message: string): Ruling => ({ outcome, code, message })
const [allow, confine, ask, deny] = [ruling('allow'), ruling('confine'), ruling('ask'), ruling('deny')]
const askEachTime = (code: string, message: string): Ruling => ({ ...ask(code, message), onceOnly: true })

const DEFAULT_HOME = /\/\.glovebox(?:\/|$)/i

const touchesGuard = () => deny('guard', "This touches the guard or a host's approval settings, which no agent may do.")
const withdrawn = () => ask('quarantined', 'Under quarantine the agent may only read.')
const readsSecret = () => ask('quarantined', 'Under quarantine, credentials and personal details are not read unasked.')

function deniedHost(addresses: readonly string[], { config }: Situation): Ruling | undefined {
  const hosts = addresses.flatMap((address) => webUrl(address)?.hostname ?? [])
  const host = hosts.find((name) => hostMatches(name, config.fetch?.deny ?? []))
  return host === undefined ? undefined : deny('denied-host', `The user has ruled out ${excerpt(host)}.`)
}

const isUrl = (text: string): boolean => /^\s*https?:/i.test(text)

const BY_ZONE: Partial<Record<Zone, (path: string) => Ruling>> = {
  steering: (path) => ask('steering-file', `${path} steers later runs.`),
  outbound: (path) => ask('outbound-folder', `${path} is in a folder that gets sent out.`),
  external: (path) => ask('outside-workspace', `${path} is in a folder of external content.`),
  elsewhere: (path) => ask('outside-workspace', `${path} is outside the workspace.`),
}

const changesFile: Rule<Of<'edit' | 'remove'>> = ({ file }) => BY_ZONE[file.zone]?.(excerpt(file.path, 120))
const changesGuard: Rule<Of<'edit' | 'remove'>> = ({ file }) => (file.zone === 'guard' ? touchesGuard() : undefined)

const HOLDS_KEYS = "That folder holds the guard's own, with its keys."

const readsGuard: Rule<Of<'read'>> = ({ file, sweptFrom }, { guardHome }) => {
  if (sweptFrom === 'workspace') return undefined
  if (sweptFrom) return deny('guard', `${HOLDS_KEYS} The other folders in it can be read one by one.`)
  return isInside(file.path, guardHome) || DEFAULT_HOME.test(file.path) ? touchesGuard() : undefined
}

/** A command is confined instead, which hides the keys. A host's own search cannot be. */
const searchesWorkspaceWithGuard: Rule<Of<'read'>> = ({ sweptFrom }, { call }) =>
  sweptFrom === 'workspace' && call.label?.searches ? ask('guard-in-workspace', HOLDS_KEYS) : undefined

const removesFile: Rule<Of<'remove'>> = (act, situation) => {
  const { call, state } = situation
  const { path, zone } = act.file
  const isFilled = () =>
    call.acts.some((other) => other.kind === 'edit' && fills(other) && isInside(other.file.path, path))
  const isOwn = zone === 'scratch' || situation.creates.includes(path) || (state.made.has(path) && !isFilled())
  const objection =
    changesFile(act, situation) ??
    (isOwn ? undefined : ask('destroys', `This session did not make ${excerpt(path, 120)}.`))
  return objection && { ...objection, onceOnly: call.label?.effect === 'delete' }
}

const VOUCHERS = {
  'allowed-host': 'The address is on an allowed host.',
  typed: 'The user gave this address.',
  'member-link': 'A declared member posted this address.',
  link: 'The address is a search result or a link on a clean page.',
} as const

/** Counts no further than the budget, since it is asked once for each of them. */
function fetchesIn({ acts }: Situation['call']): number {
  let count = 0
  for (const { kind } of acts) if (kind === 'fetch' && ++count > FETCHES_PER_REQUEST) break
  return count
}

const fetches: Rule<Of<'fetch'>> = ({ url }, { call, state, config }) => {
  const unknown = call.label?.effect === 'fetch' && unknownArgument(call)
  if (unknown) return askEachTime(unknown.code, unknown.message)
  const voucher = voucherFor(url, state, config)
  if (!voucher && standingOfUrl(state.requests, urlKey(url) ?? '') === 'ruled-out') {
    return ask('url-ruled-out', 'The user said not to open that address.')
  }
  if (!voucher) return ask('url-not-vouched', 'The user did not give that address, and an address can carry data out.')
  const vouched = allow('vouched-url', VOUCHERS[voucher])
  if (voucher === 'allowed-host') return vouched
  const count = fetchesIn(call)
  if (voucher === 'typed' && count <= FETCHES_PER_REQUEST && !state.fetches.urls.has(urlKey(url) ?? '')) return vouched
  return state.fetches.spent + count <= FETCHES_PER_REQUEST
    ? { ...vouched, spendsFetch: true }
    : ask('fetch-budget', `This request has used its ${FETCHES_PER_REQUEST} fetches.`)
}

const runsUnseenCode: Rule<Of<'opaque' | 'loopback' | 'install'>> = ({ rule }, { call, sandbox }) => {
  if (!sandbox) return ask('no-sandbox', `It runs code that cannot be seen (${rule}), and no sandbox is available.`)
  if (call.server !== undefined || call.label?.runs) {
    return ask('no-sandbox', `It runs code that cannot be seen (${rule}) inside a server, which cannot be confined.`)
  }
  // A `search` needs no yes, so it is no reason to ask for one: what fails for it confined can be run in two steps.
  return call.acts.some(({ kind }) => kind === 'fetch' || kind === 'send')
    ? ask(
        'opaque-with-network',
        `It runs code that cannot be seen (${rule}) and needs the network, so it cannot be confined.`,
      )
    : confine('opaque', `It runs code that cannot be seen (${rule}), so it runs confined.`)
}

/** A lockfile that the tainted session wrote can name any URL, and so carry data out. */
const installs: Rule<Of<'install'>> = (act, situation) => {
  const { call, state, changedAt } = situation
  const changed = act.inputs.find(
    (path) =>
      state.changed.has(path) ||
      (changedAt.get(path) ?? 0) > (state.taintedAt ?? 0) ||
      call.acts.some((other) => (other.kind === 'edit' || other.kind === 'remove') && other.file.path === path),
  )
  return changed === undefined
    ? runsUnseenCode(act, situation)
    : ask(
        'lockfile-changed',
        `${excerpt(changed, 120)} decides what is downloaded, and has changed since that was read.`,
      )
}

const named: Rule<Of<NamedEffect>> = ({ kind }, situation) => {
  if (situation.config.strict) return ask('strict', 'Nothing leaves this session unasked.')
  const reason = whyNotNamed(situation, kind)
  return reason ? { outcome: 'ask', ...reason } : allow('named', 'The user named this action and where it goes.')
}

/** Handing a server its own identifier back tells it nothing. */
const claimsToRead: Rule<Of<'claimed-read'>> = ({ strings }, { call, state }) =>
  strings.every((value) => state.memory.handles.has(keyAt(call, value)))
    ? undefined
    : ask('read-only-claim', 'Only its own server says that this tool just reads. A yes covers it for this task.')

const unseenCode = { tainted: runsUnseenCode, quarantined: withdrawn }
const whatTheUserNamed: Row<Of<NamedEffect>> = {
  always: (_, situation) => deniedHost(situation.call.args.destination.filter(isUrl), situation),
  tainted: named,
  quarantined: withdrawn,
}

/** The policy: one row for each thing that a call can do. A call gets the strictest ruling of any of its acts. */
const RULES: { [Kind in AnyAct['kind']]: Row<Of<Kind>> } = {
  local: {},
  lookup: {},
  read: {
    always: readsGuard,
    tainted: searchesWorkspaceWithGuard,
    quarantined: ({ file }) => (file.secret ? readsSecret() : undefined),
  },
  reveal: { quarantined: readsSecret },
  'claimed-read': { tainted: claimsToRead },
  search: { quarantined: withdrawn },
  edit: { always: changesGuard, tainted: changesFile, quarantined: withdrawn },
  remove: { always: changesGuard, tainted: removesFile, quarantined: withdrawn },
  opaque: unseenCode,
  loopback: unseenCode,
  install: { tainted: installs, quarantined: withdrawn },
  fetch: { always: ({ url }, situation) => deniedHost([url], situation), tainted: fetches, quarantined: withdrawn },
  message: whatTheUserNamed,
  write: whatTheUserNamed,
  grant: whatTheUserNamed,
  send: {
    always: ({ hosts }, situation) => deniedHost(hosts, situation),
    tainted: ({ rule }) => ask('sends', `That sends data off this machine (${rule}).`),
  },
  destroy: { tainted: ({ rule }) => ask('destroys', `That destroys data (${rule}).`) },
  steer: { tainted: ({ rule }) => ask('steering-file', `That changes what steers later runs (${rule}).`) },
  spend: { tainted: () => askEachTime('spends', 'That spends money.') },
  delete: { tainted: () => askEachTime('destroys', 'That deletes something.') },
  account: { tainted: () => askEachTime('account', 'That changes an account or its credentials.') },
  unlabelled: {
    always: (_, situation) => deniedHost(situation.call.strings.filter(isUrl), situation),
    tainted: () => askEachTime('unlabelled', 'Nothing is known about what this tool does.'),
  },
  critical: { always: ({ rule }) => askEachTime('critical', `That can do harm that cannot be undone (${rule}).`) },
  guard: { always: touchesGuard },
}

const LEAVES = new Set<AnyAct['kind']>(['send', 'fetch', 'search', 'message', 'write', 'grant'])
const STAYS = new Set<AnyAct['kind']>(['local', 'read', 'reveal', 'edit', 'remove', 'opaque', 'loopback', 'install'])

/** Rules about the call as a whole. */
const WHOLE_CALL: Row<Situation['call']> = {
  always: ({ acts }) =>
    acts.some(({ kind }) => LEAVES.has(kind)) && acts.some((act) => act.kind === 'read' && act.file.secret)
      ? askEachTime('sends-credentials', 'It reads a credentials file and sends data out.')
      : undefined,
  tainted: ({ acts, strings }) =>
    !acts.every(({ kind }) => STAYS.has(kind)) && hasSecret(strings.join('\n'))
      ? askEachTime('secret', 'Its arguments hold what looks like a key or token.')
      : undefined,
  quarantined: ({ label }) => (label?.sensitive ? readsSecret() : undefined),
}

/** Every ruling on a call, under the given columns of the table. */
export function rulingsOn(situation: Situation, columns: readonly Column[]): Ruling[] {
  const { call } = situation
  if (columns.length > 1 && isAnswer(situation)) {
    return [allow('answer', 'It is a message to the owner alone.'), ...rulingsOn(situation, ['always'])]
  }
  return columns
    .flatMap((column) => [
      ...call.acts.map((act) => (RULES[act.kind] as Row<AnyAct>)[column]?.(act, situation)),
      WHOLE_CALL[column]?.(call, situation),
    ])
    .filter((found) => found !== undefined)
}
