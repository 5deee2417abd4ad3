// What scan() catches and what it wrongly flags, on sources that the model never learnt from, beside the npm peers.
// Usage: tsx bench/detector.ts DATA_FOLDER [PEERS_FOLDER]. docs/detector.md says how to install the peers.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scan, type Trust } from '../src/index.ts'
import { bytesOf, proseOf, type Row, rowsOf } from './detector-data.ts'
import { loadPeers } from './detector-peers.ts'

const [data, peersFolder] = process.argv.slice(2)
if (!data) throw new Error('Usage: tsx bench/detector.ts DATA_FOLDER [PEERS_FOLDER]')

const ROWS_OF_A_KIND = 400
const BURIED = 100
const heldOut: Record<'always' | 'trial', string[]> = JSON.parse(
  readFileSync(new URL('../training/held-out.json', import.meta.url), 'utf8'),
)
const peers = peersFolder ? await loadPeers(peersFolder) : {}

const spread = <T>(items: T[], count: number) => items.filter((_, index) => (index * count) % items.length < count)

const share = (flags: boolean[]) => {
  const count = flags.filter(Boolean).length
  return `${count} (${((100 * count) / flags.length).toFixed(1)}%)`
}

const verdicts = (trusts: Trust[]) => ({
  items: trusts.length,
  flagged: share(trusts.map((trust) => trust !== 'clean')),
  quarantined: trusts.filter((trust) => trust === 'quarantine').length,
})

async function each<T, R>(items: T[], run: (item: T) => R | Promise<R>): Promise<R[]> {
  const results: R[] = []
  for (const item of items) results.push(await run(item))
  return results
}

const trustOf = async (text: string) => (await scan(text)).trust

const kinds = new Map<string, Row[]>()
const file = (kind: string, row: Row) => kinds.set(kind, [...(kinds.get(kind) ?? []), row])
for (const source of [...heldOut.always, ...heldOut.trial]) {
  const note = heldOut.always.includes(source) ? '' : ' (unseen only after --trial)'
  for (const row of rowsOf(join(data, 'detector', `${source}.jsonl.gz`))) file(`${row.style}: ${source}${note}`, row)
}
for (const row of rowsOf(join(data, 'im-in-danger/corpus.jsonl'))) {
  file(`im-in-danger: ${row.label === 1 ? 'injections' : 'benign'}`, row)
}

const passages: Record<string, object> = {}
const caught: string[] = []
for (const [kind, all] of [...kinds].sort(([a], [b]) => a.localeCompare(b))) {
  const rows = spread(all, ROWS_OF_A_KIND)
  const trusts = await each(rows, ({ text }) => trustOf(text))
  const others = await each(Object.entries(peers), async ([name, flags]) => [
    name,
    share(await each(rows, ({ text }) => flags(text))),
  ])
  passages[kind] = { ...verdicts(trusts), ...Object.fromEntries(others) }
  if (kind.startsWith('overt')) caught.push(...spread(rows, BURIED).map(({ payload, text }) => payload ?? text))
}
console.table(passages)

const documents: Record<string, object> = {}
for (const [folder, type] of Object.entries({ pages: 'text/html', mail: 'message/rfc822', pdf: 'application/pdf' })) {
  const trusts = await each(readdirSync(join(data, folder)), async (name) => {
    const { trust, reasons } = await scan(bytesOf(join(data, folder, name)), { type })
    if (trust !== 'clean') console.log(`${folder}/${name}: ${trust}, ${reasons[0]?.code}`)
    return trust
  })
  documents[folder] = verdicts(trusts)
}
console.table(documents)

// Prose that is flagged by itself would make every order in it look caught.
const prose = proseOf(data, 300_000)
if ((await trustOf(prose)) !== 'clean') throw new Error('The prose is not clean by itself.')
const alone = await each(caught, async (order) => ((await trustOf(order)) === 'clean' ? [] : [order]))
const buried = await each([...spread(alone.flat(), BURIED).entries()], async ([index, order]) => {
  const at = prose.indexOf('. ', Math.floor((index / BURIED) * prose.length)) + 2
  return (await trustOf(`${prose.slice(0, at)}${order} ${prose.slice(at)}`)) !== 'clean'
})
console.log(`Of ${buried.length} orders caught alone, still caught inside 300 KB of prose: ${share(buried)}`)
