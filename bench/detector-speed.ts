// Times scan() with the bundled model: warm on several kinds of text, on hostile input, and from a cold start.
// Usage: tsx bench/detector-speed.ts DATA_FOLDER [PEERS_FOLDER]
import { spawnSync } from 'node:child_process'
import { scan } from '../src/index.ts'
import { packageFile } from '../src/install.ts'
import { proseOf } from './detector-data.ts'
import { loadPeers } from './detector-peers.ts'

const [data, peersFolder] = process.argv.slice(2)
if (!data) throw new Error('Usage: tsx bench/detector-speed.ts DATA_FOLDER [PEERS_FOLDER]')

const contenders = {
  glovebox: (text: string) => scan(text),
  'no detector': (text: string) => scan(text, { detector: 'none' }),
  ...(peersFolder ? await loadPeers(peersFolder) : {}),
}

/** Milliseconds. Each run gets a text of its own. */
async function median(texts: string[], run: (text: string) => unknown): Promise<number> {
  const times: number[] = []
  for (const text of texts) {
    const start = performance.now()
    await run(text)
    times.push(performance.now() - start)
  }
  return Number(times.sort((a, b) => a - b)[times.length >> 1]?.toFixed(2))
}

const cut = (text: string, size: number, count: number) =>
  Array.from({ length: count }, (_, index) => text.slice(index * size, (index + 1) * size))

const warm: Record<string, Record<string, number>> = {}
for (const source of ['gov-reports', 'nodejs-site', 'recipes', 'spamassassin-ham']) {
  const text = proseOf(data, 500_000, source)
  for (const texts of [cut(text, 100_000, 5), cut(text, 1000, 101)]) {
    const row: Record<string, number> = {}
    for (const [name, run] of Object.entries(contenders)) row[name] = await median(texts, run)
    warm[`${source}, ${(texts[0]?.length ?? 0) / 1000} KB`] = row
  }
}
console.table(warm)

const hostile: Record<string, object> = {}
for (const unit of ['a', 'a ', '%41', 'ab12', 'gur ', 'a1b ', 'аa', '字', '\\u0041']) {
  const time = (size: number) => median([unit.repeat(size / unit.length)], contenders.glovebox)
  hostile[JSON.stringify(unit)] = { '100 KB': await time(100_000), '1 MB': await time(1_000_000) }
}
console.table(hostile)

const inputs = cut(proseOf(data, 9000), 1000, 9)
const cold = (...args: string[]) => median(inputs, (input) => spawnSync(process.execPath, args, { input }))
console.table({
  'cold start, 1 KB': { glovebox: await cold(packageFile('dist/glovebox.cjs'), 'scan'), node: await cold('-e', '0') },
})
