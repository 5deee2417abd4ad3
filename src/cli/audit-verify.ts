import { InvalidArgumentError } from 'commander'
import { loadConfig } from '../config/load.ts'
import { resolveHome } from '../home.ts'
import { type Head, parseHeads } from '../receipts/head.ts'
import { type Expectations, FAULTS, type Fault, type Verdict, verifyReceipts } from '../receipts/verify.ts'
import { systemSocket } from '../server/system.ts'
import { ownKeys } from '../store/receipt-keys.ts'
import { fileLines } from './file-lines.ts'
import { print, printJson } from './print.ts'
import { withLog } from './receipt-log.ts'

/** Hex as it was copied: PowerShell and some password managers write it in capitals. */
const plain = (text: string): string => text.trim().toLowerCase()

export function collectKey(key: string, keys: string[] = []): string[] {
  if (/^[0-9a-f]{64}$/.test(plain(key))) return [...keys, plain(key)]
  throw new InvalidArgumentError('Expected 64 hex digits, as `glovebox audit key` prints.')
}

export const collectHeads = (word: string, heads: Head[] = []): Head[] => [...heads, ...parseHeads(plain(word))]

/** What `--key` names and nothing else; without it, the keys in `--head` and those of this home. */
async function trustedKeys(named: string[] | undefined, heads: Head[]): Promise<string[]> {
  if (named) return named
  const inHeads = heads.map(({ key }) => key)
  if (systemSocket()) return inHeads
  // An auditor has no home, and verifying must not make one. Nor must an export need the store, which may be damaged.
  const home = resolveHome()
  return [...inHeads, ...((await loadConfig(home)).store ? await withLog((log) => log.keys()) : ownKeys(home))]
}

function describeFault({ line, code, key }: Fault): string[] {
  const advice = code === 'other-key' ? ' If you trust it, name it and every other key with --key.' : ''
  return [
    `Not verified: line ${line}: ${FAULTS[code]}.`,
    ...(key ? [`The key is ${key}.${advice}`] : []),
    ...(code === 'malformed' && line === 1 ? ['An export that was compressed or reformatted does not verify.'] : []),
  ]
}

function describe(verdict: Verdict, { keys, heads = [] }: Expectations): string[] {
  if (!verdict.ok) return describeFault(verdict)
  const count = `Verified ${verdict.receipts} ${verdict.receipts === 1 ? 'receipt' : 'receipts'}`
  if (verdict.heads.length === 0) return [`${count}: the log is empty.`]
  const prunedOf = (key: string) => verdict.pruned.find((cut) => cut.key === key)?.seq ?? 0
  const pruning = (key: string) => (prunedOf(key) > 0 ? `; those up to ${prunedOf(key)} were pruned` : '')
  return [
    `${count}, signed by:`,
    ...verdict.heads.map(({ key, seq }) => `  ${key}, up to number ${seq}${pruning(key)}`),
    ...heads.flatMap(({ key, seq }) =>
      seq < prunedOf(key) ? `The head at number ${seq} was pruned, so only an earlier export can be held to it.` : [],
    ),
    ...(keys.length > 0 ? [] : ['The key was taken from the log itself. Compare it with `glovebox audit key`.']),
  ]
}

/** A key that was expected to have signed something must have, unless a head says that the log was empty. */
async function verifyFile(file: string, expected: Expectations, hasHead: boolean): Promise<Verdict> {
  const verdict = await verifyReceipts(fileLines(file), expected)
  const isBlank = verdict.ok && verdict.heads.length === 0 && expected.keys.length > 0 && !hasHead
  return isBlank ? { ok: false, code: 'empty', line: 1 } : verdict
}

export async function verify(file: string | undefined, options: { key?: string[]; head?: Head[]; json?: boolean }) {
  const heads = options.head ?? []
  const expected = { keys: await trustedKeys(options.key, heads), heads }
  const verdict = await (file === undefined
    ? withLog((log) => log.verify(expected))
    : verifyFile(file, expected, options.head !== undefined))
  if (options.json) printJson(verdict)
  else print(...describe(verdict, expected))
  if (!verdict.ok) process.exitCode = 1
}
