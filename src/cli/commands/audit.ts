import { randomUUID } from 'node:crypto'
import { pipeline } from 'node:stream/promises'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { GloveboxError } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { formatHeads } from '../../receipts/head.ts'
import type { Receipt } from '../../receipts/receipt.ts'
import { refuseUnderSystemGuard } from '../../server/system.ts'
import { openStore, type StoreLocation } from '../../store/open.ts'
import { makePrivateHome } from '../../store/private-home.ts'
import { ownKeys, signerOf } from '../../store/receipt-keys.ts'
import type { ReceiptLog } from '../../store/receipt-log.ts'
import { DAY_MS } from '../../time.ts'
import { collectHeads, collectKey, verify } from '../audit-verify.ts'
import { wholeNumber } from '../options.ts'
import { localTime, print, printJson, table } from '../print.ts'
import { withLog } from '../receipt-log.ts'

function printKey(): void {
  refuseUnderSystemGuard()
  const home = resolveHome()
  makePrivateHome(home)
  print(signerOf(home).key)
}

/** A salt that was given out early would let anyone confirm guesses at a later receipt. */
async function printSalt(log: ReceiptLog, number: number): Promise<void> {
  const { key, salt } = await log.signer()
  if (!(await log.heads()).some((head) => head.key === key && head.seq >= number))
    throw new GloveboxError('ERR_NOT_FOUND', `This home's key has signed no receipt ${number}.`)
  print(salt(number))
}

async function newKey(log: ReceiptLog, location: StoreLocation): Promise<void> {
  await log.acceptLostKey()
  const { key } = await log.signer()
  const replaces = ownKeys(location.home).filter((other) => other !== key)
  const store = await openStore(location)
  const entry = { stream: `keys/${randomUUID()}`, seq: 1, at: Date.now(), body: '' }
  await store.append(entry, [{ action: 'policy', facts: { replaces } }]).finally(() => store.close())
  print(
    `New receipts are signed by ${key}.`,
    'The old ones still verify here. An auditor needs each key as --key; the earlier ones are:',
    ...replaces.map((other) => `  ${other}`),
  )
}

function parseDate(text: string): number {
  const [day = ''] = /^\d{4}-\d\d-\d\d/.exec(text) ?? []
  // A day alone begins at local midnight, since `audit log` shows local times.
  const at = Date.parse(text === day ? `${day}T00:00` : text)
  if (Number.isNaN(at) || new Date(day).toJSON()?.startsWith(day) !== true)
    throw new InvalidArgumentError('Expected a date such as 2026-01-31.')
  if (at > Date.now()) throw new InvalidArgumentError('It is in the future. To drop all, use --keep-days 0.')
  return at
}

async function exportLines(log: ReceiptLog): Promise<void> {
  async function* text() {
    for await (const page of log.lines(await log.heads())) yield page.map((line) => `${line}\n`).join('')
  }
  // The command's own listener reports a failure to write.
  await pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).syscall !== 'write') throw error
  })
}

const logRow = ({ seq, at, action, session = '', facts }: Receipt) => [
  seq,
  localTime(at),
  action,
  session,
  Object.entries(facts)
    .filter(([, value]) => String(value) !== '')
    .map(([name, value]) => `${name}=${value}`)
    .join(' '),
]

async function showLog({ session, limit, json }: { session?: string; limit: number; json?: boolean }) {
  const receipts = await withLog((log) => log.latest(limit, session))
  if (json) return printJson(receipts)
  const rows = table([['NO.', 'TIME', 'ACTION', 'SESSION', 'FACTS'], ...receipts.map(logRow)])
  print(receipts.length > 0 ? rows.join('\n') : 'No receipts.')
}

async function prune({ before, keepDays }: { before?: number; keepDays?: number }) {
  const cut = keepDays === undefined ? before : Date.now() - keepDays * DAY_MS
  if (cut === undefined) throw new GloveboxError('ERR_USAGE', 'Say what to prune, with --before or --keep-days.')
  print(`Receipts pruned: ${await withLog((log) => log.prune(cut))}.`)
  const { withOperator } = await import('../operator.ts')
  await withOperator(async (operator) => print(`Sessions pruned: ${await operator.pruneSessions(cut)}.`))
}

export function define(command: Command): void {
  command
    .command('log')
    .description('show the latest receipts')
    .option('--session <id>', 'only those of this session')
    .option('-n, --limit <count>', 'how many', wholeNumber(1), 100)
    .option('--json', 'print an array of objects')
    .action(showLog)
  command
    .command('export')
    .description('print every receipt, as JSON lines')
    .action(() => withLog(exportLines))
  command
    .command('verify')
    .description('check every receipt; exit 1 and name the first bad line')
    .argument('[file]', 'an export, or - for stdin (default: the store)')
    .option('--key <hex>', "a public key to trust; repeat it for a fleet (default: this home's)", collectKey)
    .option('--head <word>', 'a head noted earlier, which must still be in the log; repeatable', collectHeads)
    .option('--json', 'print the verdict as an object')
    .action(verify)
  command
    .command('head')
    .description('print the head as one word, to keep somewhere else')
    .action(async () => print(formatHeads(await withLog((log) => log.heads()))))
  command.command('key').description("print this home's public key").action(printKey)
  command
    .command('new-key')
    .description('go on with a new chain, if the key is lost for good')
    .action(() => withLog(newKey))
  command
    .command('salt')
    .description("print the salt of one receipt's digest, to prove its content to someone")
    .argument('<number>', "the receipt's number", wholeNumber(1))
    .action((seq: number) => withLog((log) => printSalt(log, seq)))
  command
    .command('prune')
    .description('drop old receipts, and the history of old sessions; the rest still verify, and no taint is forgotten')
    .addOption(new Option('--before <date>', 'drop those before this date').argParser(parseDate).conflicts('keepDays'))
    .option('--keep-days <days>', 'drop those older than this', wholeNumber(0))
    .action(prune)
}
