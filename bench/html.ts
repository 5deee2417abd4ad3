// Times the HTML reader on real pages beside parse5 alone, and beside jsdom with Readability if a folder that has them
// installed is given.
import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { parse } from 'parse5'
import { readHtml } from '../src/content/html/read.ts'
import { DEFAULT_LIMITS } from '../src/limits.ts'

const [folder, peerFolder] = process.argv.slice(2)
const ROUNDS = 5

const read = async (html: string) =>
  readHtml(html, { limits: DEFAULT_LIMITS, source: 'https://example.com/a', readPart: async () => undefined })

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN

/** The median CPU time of some runs, in milliseconds. */
async function time(run: () => unknown, rounds = ROUNDS): Promise<number> {
  const times: number[] = []
  while (times.length < rounds) {
    const start = process.cpuUsage()
    await run()
    const { user, system } = process.cpuUsage(start)
    times.push((user + system) / 1000)
  }
  return median(times)
}

function loadPeer(from: string): (html: string) => unknown {
  const require = createRequire(resolve(from, 'package.json'))
  const { JSDOM, VirtualConsole } = require('jsdom')
  const { Readability } = require('@mozilla/readability')
  return (html) => new Readability(new JSDOM(html, { virtualConsole: new VirtualConsole() }).window.document).parse()
}

async function realPages(data: string): Promise<void> {
  const pages = readdirSync(join(data, 'pages')).map((name) =>
    gunzipSync(readFileSync(join(data, 'pages', name))).toString(),
  )
  for (const html of [...pages, ...pages]) await read(html)
  for (const html of pages) parse(html)
  const rows = []
  for (const html of pages)
    rows.push({ html, floor: await time(() => parse(html)), ours: await time(() => read(html)) })
  const ratios = rows.map(({ ours, floor }) => ours / floor)
  console.log(`${pages.length} pages: median ${median(rows.map(({ ours }) => ours)).toFixed(1)} ms`)
  console.log(
    `  times parse5 alone: median ${median(ratios).toFixed(2)} (bar: 4), worst ${Math.max(...ratios).toFixed(1)}`,
  )
  if (!peerFolder) return
  const peer = loadPeer(peerFolder)
  for (const html of pages.slice(0, 5)) peer(html)
  const gains: number[] = []
  for (const { html, ours } of rows) gains.push((await time(() => peer(html), 1)) / ours)
  console.log(
    `  faster than jsdom with Readability: median ${median(gains).toFixed(1)} (bar: 10), worst ${Math.min(...gains).toFixed(1)}`,
  )
}

async function fragments(): Promise<void> {
  const batch = async () => {
    for (let at = 0; at < 1000; at++)
      await read('<p>Your parcel is <b style="color:red">late</b>. <a href="/t">Track it</a></p>')
  }
  console.log(`A one-line fragment: ${(await time(batch)).toFixed(0)} µs`)
}

if (folder) await realPages(folder)
await fragments()
