import { splitName, type ToolRef } from '../effects/labels/lookup.ts'
import { isInside } from '../effects/path-match.ts'
import { own } from '../json.ts'
import { excerpt } from '../printable.ts'
import { type ArgumentRules, loosenedArgument } from './arguments.ts'
import { isAmong, isConstraint, isHost } from './constraint.ts'
import { type Check, isCount, isFlag, listOf, recordOf, shape } from './shape.ts'

/** Caps on one sandboxed call. */
export interface TokenLimits {
  timeMs?: number
  memoryBytes?: number
  outputBytes?: number
  writeBytes?: number
}

/** What one token lets one tool do. A list that is absent is empty. */
export interface Allowance {
  args?: ArgumentRules
  /** Absolute folders, with no symlink in them. `write` implies `read`, and `/` is anywhere. */
  read?: string[]
  write?: string[]
  /** Each with all that lies under it. `*` is any host. */
  hosts?: string[]
  limits?: TokenLimits
  /** The tool is refused once the chain is tainted, unless the arguments keep to `whenTainted` as well. */
  cleanOnly?: boolean
  whenTainted?: ArgumentRules
  /** Every result of the tool is external content, or those that come from these folders. */
  taints?: boolean
  untrusted?: string[]
}

/** By tool. `mcp__SERVER__TOOL` is that server's tool; a bare name is that tool wherever it is. */
export type Allowances = Readonly<Record<string, Allowance>>

export const ANY_FOLDER = '/'
export const LIMITS = ['timeMs', 'memoryBytes', 'outputBytes', 'writeBytes'] as const

const SCOPED = 'mcp__'

/** No empty or dot segment, so that comparing two as text compares the folders. */
const isFolder: Check = (value) =>
  typeof value === 'string' && (value === ANY_FOLDER || (value[0] === '/' && !/\/\.{0,2}(?:\/|$)|\0/.test(value)))

export const isArgumentRules: Check = recordOf(isConstraint)

/** An allowance without its `args`, which the draft keeps in an entry of their own. */
export const isReach: Check = shape(
  {},
  {
    read: listOf(isFolder),
    write: listOf(isFolder),
    hosts: listOf(isHost),
    limits: shape({}, Object.fromEntries(LIMITS.map((limit) => [limit, isCount]))),
    cleanOnly: isFlag,
    whenTainted: isArgumentRules,
    taints: isFlag,
    untrusted: listOf(isFolder),
  },
)

/** The one name by which a proof knows a tool. */
export function fullName(ref: ToolRef): string {
  const { tool, server } = splitName(ref)
  return server === undefined ? tool : `${SCOPED}${server}__${tool}`
}

/** The name without its server, unless that leaves one that poses as another server's tool. */
export function bareName(name: string): string | undefined {
  const { tool } = splitName({ tool: name })
  return tool.startsWith(SCOPED) ? undefined : tool
}

export function allowanceFor(tools: Allowances, name: string): Allowance | undefined {
  const bare = bareName(name)
  return own(tools, name) ?? (bare === undefined ? undefined : own(tools, bare))
}

export const isUnder = (path: string, folders: readonly string[] = []): boolean =>
  folders.some((folder) => isInside(path, folder))

export const mayRead = ({ read, write }: Allowance, path: string): boolean =>
  isUnder(path, read) || isUnder(path, write)

function whenTaintedWidens(parent: Allowance, child: Allowance): boolean {
  if (!parent.cleanOnly) return false
  if (!child.cleanOnly) return true
  if (!child.whenTainted) return false
  return !parent.whenTainted || loosenedArgument(parent.whenTainted, child.whenTainted) !== undefined
}

const quoting = (words: string, found: string | undefined) => found !== undefined && `${words} ${excerpt(found, 120)}`

/** Each way in which a child can ask for more than its parent has, in words that follow the tool's name. */
const WIDENINGS: ((parent: Allowance, child: Allowance) => string | false)[] = [
  (parent, child) => quoting('loosens the argument', loosenedArgument(parent.args ?? {}, child.args ?? {})),
  (parent, { read }) =>
    quoting(
      'reads',
      read?.find((folder) => !mayRead(parent, folder)),
    ),
  (parent, { write }) =>
    quoting(
      'writes',
      write?.find((folder) => !isUnder(folder, parent.write)),
    ),
  (parent, { hosts }) =>
    quoting(
      'reaches',
      hosts?.find((host) => !isAmong(host, parent.hosts ?? [])),
    ),
  (parent, child) =>
    quoting(
      'raises',
      LIMITS.find((limit) => (child.limits?.[limit] ?? Infinity) > (parent.limits?.[limit] ?? Infinity)),
    ),
  (parent, child) => whenTaintedWidens(parent, child) && 'does more when tainted',
  (parent, child) => parent.taints === true && !child.taints && 'no longer taints',
  (parent, child) =>
    quoting(
      'trusts',
      parent.untrusted?.find((folder) => !isUnder(folder, child.untrusted)),
    ),
]

/** How `child` permits something that `parent` does not, in words. Nothing if it only narrows. */
export function wideningOf(parent: Allowances, child: Allowances): string | undefined {
  for (const [name, allowance] of Object.entries(child)) {
    const inherited = allowanceFor(parent, name)
    if (!inherited) return `it adds the tool ${excerpt(name)}`
    for (const widening of WIDENINGS) {
      const found = widening(inherited, allowance)
      if (found) return `${excerpt(name)} ${found}`
    }
  }
  return undefined
}
