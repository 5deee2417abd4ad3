import type { CallEffects } from '../effects/call.ts'
import { excerpt } from '../printable.ts'
import { type Allowance, ANY_FOLDER, allowanceFor, isUnder, mayRead, type TokenLimits } from './allowance.ts'
import { offendingArgument } from './arguments.ts'
import type { Chain } from './chain.ts'
import { ANY_HOST, hostOf, isAmong } from './constraint.ts'

/** What a chain lets a call reach: no more than any of its links does. */
export interface Permit {
  /** `read` includes `write`. Both are absent if the token does not restrict files. */
  read?: string[]
  write?: string[]
  hosts: string[]
  limits: TokenLimits
}

/** A call, as a token judges it. */
export interface Attempt {
  /** The tool's full name. */
  tool: string
  args: unknown
  effects: CallEffects
  tainted: boolean
  /** The tool is another program's, and nobody has said where that starts a relative path. */
  adrift?: boolean | undefined
}

export interface Objection {
  code: 'outside-token' | 'clean-only'
  message: string
}

/** Something that a call needs. `/` and `*` stand for files and hosts that cannot be told in advance. */
type Need = { read: string } | { write: string } | { host: string }

type AnyAct = CallEffects['acts'][number]

const UNBOUNDED: Need[] = [{ write: ANY_FOLDER }, { host: ANY_HOST }]

const hostsOf = (addresses: string[]): Need[] =>
  addresses.length > 0 ? addresses.map((address) => ({ host: hostOf(address) ?? ANY_HOST })) : [{ host: ANY_HOST }]

const nothing = (): Need[] => []
const unbounded = (): Need[] => UNBOUNDED

/** What each act needs. A tool's own service is not a host that it chooses, so naming the tool is enough for that. */
const NEEDS: { [Kind in AnyAct['kind']]: (act: AnyAct & { kind: Kind }, isShell: boolean) => Need[] } = {
  read: ({ file }) => [{ read: file.path }],
  reveal: () => [{ read: ANY_FOLDER }],
  edit: ({ file }) => [{ write: file.path }],
  remove: ({ file }) => [{ write: file.path }],
  fetch: ({ url }) => hostsOf([url]),
  // A command may send to more hosts than it spells out.
  send: ({ hosts }, isShell) => hostsOf(isShell ? [] : hosts),
  search: (_, isShell) => (isShell ? hostsOf([]) : []),
  loopback: () => hostsOf([]),
  local: nothing,
  lookup: nothing,
  message: nothing,
  write: nothing,
  grant: nothing,
  spend: nothing,
  delete: nothing,
  account: nothing,
  opaque: unbounded,
  install: unbounded,
  destroy: unbounded,
  steer: unbounded,
  critical: unbounded,
  guard: unbounded,
  unlabelled: unbounded,
  'claimed-read': unbounded,
}

/** What the acts cannot show, because the label is silent about the arguments. */
function unseenNeeds({ label, args, acts, strings, cwd }: CallEffects): Need[] {
  if (!label || label.effect === 'local' || label.effect === 'search') return []
  // With no roles at all, as when a server only claims to read, any argument could be a path or an address.
  const knowsNoArgument = !label.args && args.path.length + args.destination.length + args.command.length === 0
  if (knowsNoArgument) return strings.length > 0 ? UNBOUNDED : []
  // A search that is given no path starts where the agent stands.
  const readsHere = acts.some(({ kind }) => kind === 'lookup') && Object.values(label.args ?? {}).includes('path')
  return readsHere ? [{ read: cwd }] : []
}

function needsOf(effects: CallEffects): Need[] {
  const isShell = effects.label?.effect === 'shell'
  const needsOfAct = (act: AnyAct) => (NEEDS[act.kind] as (act: AnyAct, isShell: boolean) => Need[])(act, isShell)
  return [...effects.acts.flatMap(needsOfAct), ...unseenNeeds(effects)]
}

function unmet(allowance: Allowance, need: Need): string | undefined {
  if ('host' in need) {
    if (isAmong(need.host, allowance.hosts ?? [])) return undefined
    return need.host === ANY_HOST ? 'a call whose hosts cannot be told in advance' : `reaching ${excerpt(need.host)}`
  }
  const [verb, path] = 'read' in need ? ['reading', need.read] : ['changing', need.write]
  if ('read' in need ? mayRead(allowance, path) : isUnder(path, allowance.write)) return undefined
  return path === ANY_FOLDER ? 'a call that could reach any file' : `${verb} ${excerpt(path, 120)}`
}

const outside = (what: string): Objection => ({ code: 'outside-token', message: `The token does not permit ${what}.` })

/** Why one token does not permit a call. Paths in the acts are resolved and the token's are not, so no link moves a folder. */
export function objectionOf(allowance: Allowance | undefined, attempt: Attempt): Objection | undefined {
  const { args, effects, tainted, adrift } = attempt
  const tool = excerpt(effects.tool)
  if (!allowance) return outside(`the tool ${tool}`)
  const argument = offendingArgument(allowance.args ?? {}, args)
  if (argument !== undefined) return outside(`${tool} with the argument ${excerpt(argument)} as it is`)
  if (adrift && effects.args.path.some((path) => !path.startsWith('/')) && !isUnder(ANY_FOLDER, allowance.write))
    return outside('a path that is not absolute, since the server may start it anywhere')
  for (const need of needsOf(effects)) {
    const what = unmet(allowance, need)
    if (what) return outside(what)
  }
  const { cleanOnly, whenTainted } = allowance
  if (!tainted || !cleanOnly || (whenTainted && offendingArgument(whenTainted, args) === undefined)) return undefined
  return { code: 'clean-only', message: `The token permits this use of ${tool} only until external content is read.` }
}

/** Narrowing makes the leaf the strictest link. Every link is asked all the same, so that one check is never all. */
export function objectionTo({ links }: Chain, attempt: Attempt): Objection | undefined {
  for (const { tools } of links) {
    const objection = objectionOf(allowanceFor(tools, attempt.tool), attempt)
    if (objection) return objection
  }
  return undefined
}

/** For a tool that the chain permits. `isReal` says that a folder is where its name says, with no symlink on the way. */
export function permitOf({ leaf }: Chain, tool: string, isReal: (folder: string) => boolean): Permit {
  const { read = [], write = [], hosts = [], limits = {} } = allowanceFor(leaf.tools, tool) ?? {}
  const folders = [...new Set([...read, ...write])].filter(isReal)
  return {
    hosts: [...hosts],
    limits: { ...limits },
    ...(!write.includes(ANY_FOLDER) && { read: folders, write: folders.filter((folder) => write.includes(folder)) }),
  }
}

/** Whether the chain makes this call's result external content, whatever the tool's label says. */
export function distrusts({ leaf }: Chain, tool: string, effects: CallEffects): boolean {
  const { taints, untrusted = [] } = allowanceFor(leaf.tools, tool) ?? {}
  if (taints || untrusted.length === 0) return taints === true
  // A search of a folder reads the untrusted ones inside it, and a call that may write anywhere may read anywhere.
  const paths = needsOf(effects).flatMap((need) =>
    'read' in need ? [need.read] : 'write' in need && need.write === ANY_FOLDER ? [ANY_FOLDER] : [],
  )
  return paths.some((path) => isUnder(path, untrusted) || untrusted.some((folder) => isUnder(folder, [path])))
}
