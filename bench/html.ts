// Times the HTML reader alone on real pages, beside parse5, and beside jsdom with Readability if a folder that has them
// installed is given. Usage: npx tsx bench/html.ts DATA_FOLDER [PEERS_FOLDER]
import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { parse } from 'parse5'
import { readHtml } from '../src/content/html/read.ts'
import { DEFAULT_LIMITS } from '../src/limits.ts'
import { inTurns, median, wallMs } from './measure.ts'
import { report } from './report.ts'

const [folder, peerFolder] = process.argv.slice(2)
if (!folder) throw new Error('Usage: tsx bench/html.ts DATA_FOLDER [PEERS_FOLDER]')

const read = async (html: string) =>
  readHtml(html, { limits: DEFAULT_LIMITS, source: 'https://example.com/a', readPart: async () => undefined })

function loadPeer(from: string): (html: string) => unknown {
  const require = createRequire(resolve(from, 'package.json'))
  const { JSDOM, VirtualConsole } = require('jsdom')
  const { Readability } = require('@mozilla/readability')
  return (html) => new Readability(new JSDOM(html, { virtualConsole: new VirtualConsole() }).window.document).parse()
}

const pages = readdirSync(join(folder, 'pages')).map((name) =>
  gunzipSync(readFileSync(join(folder, 'pages', name))).toString(),
)
for (const html of pages) await read(html)

const rows = []
for (const html of pages) {
  rows.push({ html, ...(await inTurns({ ours: read, floor: parse }, { ms: 0, least: 6, input: () => html })) })
}
const ratios = rows.map(({ ours, floor }) => ours / floor)
console.log(`${pages.length} pages: median ${median(rows.map(({ ours }) => ours)).toFixed(1)} ms`)
report(
  median(ratios) <= 4,
  `times parse5 alone: median ${median(ratios).toFixed(2)} (bar 4), worst ${Math.max(...ratios).toFixed(1)}`,
)

if (peerFolder) {
  const peer = loadPeer(peerFolder)
  for (const html of pages.slice(0, 5)) peer(html)
  const gains: number[] = []
  for (const { html, ours } of rows) gains.push((await wallMs(() => peer(html))) / ours)
  report(
    median(gains) >= 10,
    `faster than jsdom with Readability: median ${median(gains).toFixed(1)} (bar 10), worst ${Math.min(...gains).toFixed(1)}`,
  )
}

const { fragment } = await inTurns({
  fragment: () => read('<p>Your parcel is <b style="color:red">late</b>. <a href="/t">Track it</a></p>'),
})
console.log(`A one-line fragment: ${(fragment * 1000).toFixed(0)} µs`)
