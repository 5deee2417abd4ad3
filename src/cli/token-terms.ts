// The flags that `token issue` and `token derive` share, and the terms that they spell.
import { existsSync } from 'node:fs'
import { type Command, InvalidArgumentError } from 'commander'
import { loadToken } from '../guard/token-file.ts'
import { realFolder } from '../guard/token-terms.ts'
import { isRecord } from '../json.ts'
import { excerpt } from '../printable.ts'
import { type Allowance, ANY_FOLDER } from '../tokens/allowance.ts'
import type { ArgumentRules } from '../tokens/arguments.ts'
import { ANY_HOST, type Constraint } from '../tokens/constraint.ts'
import { isKeyText, publicKeyOf } from '../tokens/keys.ts'
import type { Terms } from '../tokens/terms.ts'
import { leafOf } from '../tokens/token.ts'
import { type LimitFlags, limitsIn, withLimitFlags } from './limit-options.ts'
import { each, usage, wholeNumber } from './options.ts'

interface Pin {
  tool: string
  name: string
  value: string | undefined
}

export interface TermFlags extends LimitFlags {
  tool?: string[]
  read?: string[]
  write?: string[]
  untrusted?: string[]
  host?: string[]
  arg?: Pin[]
  whenTainted?: Pin[]
  cleanOnly?: string[]
  taints?: string[]
  anywhere?: string[]
  lasts?: number
  depth?: number
  holder?: string
  terms?: string
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 }

function duration(text: string): number {
  const [, count, unit = ''] = /^([1-9]\d{0,8})([smhd])$/.exec(text) ?? []
  if (count) return Number(count) * (UNIT_SECONDS[unit] ?? 0)
  throw new InvalidArgumentError('Expected a time such as 90s, 15m, 8h or 30d.')
}

function names(value: string, all: string[] = []): string[] {
  const given = value.split(',').map((name) => name.trim())
  if (given.includes('')) throw new InvalidArgumentError('Expected names with commas between them.')
  return [...all, ...given]
}

function pins(text: string, all: Pin[] = []): Pin[] {
  const [, tool, name, value] = /^([^=]+)\.([^=.]+)(?:=(.*))?$/s.exec(text) ?? []
  if (tool && name) return [...all, { tool, name, value }]
  throw new InvalidArgumentError('Expected TOOL.ARGUMENT=VALUE, or TOOL.ARGUMENT to leave it free.')
}

/** A misspelt one would leave the real one trusted. */
function presentFolders(folder: string, all: string[] = []): string[] {
  if (existsSync(realFolder(folder))) return [...all, folder]
  throw new InvalidArgumentError('There is no such folder.')
}

export const withTermFlags = (command: Command): Command =>
  withLimitFlags(command)
    .option('--tool <names>', 'tools that it permits; mcp__SERVER__TOOL is the tool of one server', names)
    .option('--read <folder>', 'a folder that the tools may read', each)
    .option('--write <folder>', 'a folder that they may read and change', each)
    .option('--untrusted <folder>', 'a folder that they may read, and whose content taints', presentFolders)
    .option('--host <names>', 'hosts that they may reach, with their subdomains; * for any', names)
    .option('--arg <tool.name[=text]>', 'fix an argument, or leave it free; any not named is then refused', pins)
    .option('--clean-only <tools>', 'refuse these once the chain has read external content', names)
    .option('--when-tainted <tool.name[=text]>', 'the same, but keep the tool for these arguments', pins)
    .option('--taints <tools>', 'count every result of these as external content', names)
    .option('--anywhere <tools>', 'do not restrict the files and hosts of these', names)
    .option('--lasts <time>', 'its lifetime, such as 15m or 30d', duration)
    .option('--depth <n>', 'how many times more it may be delegated', wholeNumber(0, 16))
    .option('--holder <file|key>', "its holder: another token file's, or a public key (default: a new key)")
    .option('--terms <file>', 'take the terms from a JSON file, which can say all that the library can')

/** A command line has only text, and a tool may take `5` as a number or as a string. */
function valuesOf(text: string): (string | number | boolean)[] {
  if (text === 'true' || text === 'false') return [text, text === 'true']
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? [text, Number(text)] : [text]
}

function constraintOf(pinned: Pin[]): Constraint {
  const texts = pinned.flatMap(({ value }) => value ?? [])
  if (texts.length === 0) return { constraint_type: 'wildcard', optional: true }
  if (texts.length === pinned.length) return { constraint_type: 'one_of', values: texts.flatMap(valuesOf) }
  throw usage(`The argument ${excerpt(pinned[0]?.name ?? '')} is both fixed and left free.`, 'Keep one of the two.')
}

function rulesFor(tool: string, all: Pin[] = []): ArgumentRules | undefined {
  const own = all.filter((pin) => pin.tool === tool)
  const rules = own.map(({ name }) => [name, constraintOf(own.filter((pin) => pin.name === name))])
  return rules.length > 0 ? Object.fromEntries(rules) : undefined
}

const allowanceOf = (tool: string, flags: TermFlags): Allowance => ({
  args: rulesFor(tool, flags.arg),
  whenTainted: rulesFor(tool, flags.whenTainted),
  cleanOnly: flags.cleanOnly?.includes(tool) || undefined,
  taints: flags.taints?.includes(tool) || undefined,
  ...(flags.anywhere?.includes(tool) && { write: [ANY_FOLDER], hosts: [ANY_HOST] }),
})

/** A restriction on a misspelt tool would leave the real one unrestricted. */
function checkNames(
  tools: string[],
  { arg = [], whenTainted = [], cleanOnly = [], taints = [], anywhere = [] }: TermFlags,
) {
  const mentioned = [...[...arg, ...whenTainted].map(({ tool }) => tool), ...cleanOnly, ...taints, ...anywhere]
  const stray = mentioned.find((tool) => !tools.includes(tool))
  if (stray !== undefined)
    throw usage(`A flag names ${excerpt(stray)}, which is not one of the token's tools.`, 'Add it to --tool.')
}

function spelt(flags: TermFlags, inherited: string[]): Terms {
  const { tool: tools = inherited, read, write, untrusted, host } = flags
  checkNames(tools, flags)
  const limits = limitsIn(flags)
  return {
    tools: Object.fromEntries(tools.map((tool) => [tool, allowanceOf(tool, flags)])),
    read: untrusted ? [...(read ?? []), ...untrusted] : read,
    write,
    untrusted,
    hosts: host,
    limits: Object.values(limits).some((limit) => limit !== undefined) ? limits : undefined,
  }
}

async function termsIn(file: string, others: object): Promise<Terms> {
  if (Object.keys(others).length > 0)
    throw usage('--terms was given with flags that also set terms.', 'Put those in the file too.')
  const terms = (await import('../config/parse.ts')).readSettings(file)
  if (isRecord(terms)) return terms
  throw usage(`${file} does not hold a JSON object.`, 'docs/tokens.md describes the terms.')
}

async function holderOf(given: string): Promise<Terms['holder']> {
  if (isKeyText(given)) return publicKeyOf(given)
  const token = await loadToken(given)
  return token.key ?? publicKeyOf(leafOf(token).holder)
}

/** `inherited` are the tools that a token has if the flags name none. */
export async function termsFrom(given: TermFlags, inherited: string[] = []): Promise<Terms> {
  const { terms: file, lasts, depth, holder, ...flags } = given
  return {
    ...(file === undefined ? spelt(flags, inherited) : await termsIn(file, flags)),
    ...(lasts !== undefined && { seconds: lasts }),
    ...(depth !== undefined && { depth }),
    ...(holder !== undefined && { holder: await holderOf(holder) }),
  }
}
