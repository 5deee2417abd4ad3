// Each block of data goes to the code that would read it, and the manual has every key of the config.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { readConfig } from '../../src/config/parse.ts'
import { scan } from '../../src/scan/scan.ts'
import { METHODS } from '../../src/server/methods.ts'
import { createKey } from '../../src/tokens/keys.ts'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { type Block, blocksIn, codeOf, PAGES } from './pages.ts'

const saved = (text: string) => join(tempDir({ example: text }), 'example')

async function accepted(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await glovebox(args)
  expect(code, stderr).toBe(0)
  return stdout
}

/** By how a block starts. Any other is a config, or several, each starting a line. */
const KINDS: [start: RegExp, check: (text: string) => unknown][] = [
  [/^{ "effect"/, (label) => readConfig(saved(`{ "tools": { "a": ${label} } }`))],
  [
    /^{ "tools": {\s+"read": { "read"/,
    (terms) => accepted('token', 'issue', '--terms', saved(terms), '--out', `${saved('')}.token`),
  ],
  [
    /^{"id":"a"/,
    async (trace) => expect(await accepted('replay', saved(trace), '--json')).toContain('"outcome":"ask"'),
  ],
  [
    /^\/\/ In the client's config/,
    async (text) => {
      const help = await accepted('mcp', '--help')
      for (const { args } of Object.values<{ args: string[] }>(parse(text).mcpServers)) {
        for (const flag of args.filter((word) => /^--\w/.test(word))) expect(help).toContain(`${flag} `)
      }
    },
  ],
  [
    /^{"id":"host-notice"/,
    async (cases) => {
      // The page has its reader watch the attack get through, so no rule may cover it yet.
      for (const line of cases.trim().split('\n')) {
        const { text } = JSON.parse(line)
        expect(await scan(text, { detector: 'none' })).toMatchObject({ content: text, stripped: [] })
      }
    },
  ],
  [
    /^→/,
    (exchange) => {
      const { method, params } = JSON.parse(/^→ (.*)/.exec(exchange)![1]!)
      METHODS[method as keyof typeof METHODS].params.parse(params)
    },
  ],
]

/** Blocks that nothing reads. */
const PICTURES: [start: RegExp, reason: string][] = [
  [/^user's words/, 'A diagram'],
  [/^Verdict: /, 'Abridged output. test/fetch/web-fetch.test.ts has it in full'],
  [/^<external_content/, 'Output, which code.test.ts compares'],
  [/^{ "event": "waiting"/, "The webhook's body, with made-up ids. test/inbox/announcer.test.ts receives a real one"],
]

const elsewhere = new Set(blocksIn('sh', 'ts', 'js'))
const blocks = PAGES.flatMap((page) => page.blocks).filter((block) => !elsewhere.has(block))
const isPicture = ({ text }: Block) => PICTURES.some(([start]) => start.test(text))

function readConfigs(text: string): void {
  const withKeys = text.replaceAll('"…"', JSON.stringify(createKey().x))
  const configs = withKeys.replace(/^\/\/.*\n/gm, '').split(/^(?={)/m)
  for (const config of configs) expect(readConfig(saved(config))).toEqual(parse(config))
}

test.each(blocks.filter((block) => !isPicture(block)))('the data at $at is accepted', async ({ text }) => {
  const [, check = readConfigs] = KINDS.find(([start]) => start.test(text)) ?? []
  await check(text)
})

test('no kind or exception has outlived its example', () => {
  expect([...KINDS, ...PICTURES].filter(([start]) => !blocks.some(({ text }) => start.test(text)))).toEqual([])
})

/** Every key that the schema names, at any depth. test/config.test.ts holds the schema to the parser. */
function keysIn(schema: any): string[] {
  if (typeof schema !== 'object' || schema === null) return []
  const here = [...Object.keys(schema.properties ?? {}), ...(schema.propertyNames?.enum ?? [])]
  return [...here, ...Object.values(schema).flatMap(keysIn)]
}

const schema = JSON.parse(readFileSync('docs/config.schema.json', 'utf8'))
const keys = new Set(keysIn(schema))

test('every key of the config is in the manual', () => {
  const words = new Set(PAGES.flatMap(codeOf).flatMap((line) => line.match(/[\w$]+/g) ?? []))
  expect([...keys].filter((key) => !words.has(key))).toEqual([])
})

/** Files and hosts' settings that look like keys. */
const NOT_KEYS = /\.(json|lock|log|db|key|created)$|^tools\.deny$/

test.each(PAGES)('every key that $page names exists', ({ spans }) => {
  const paths = spans
    .filter((span) => /^\w+(\.\w+)+$/.test(span) && !NOT_KEYS.test(span))
    .map((span) => span.split('.'))
  const isKey = (word: string) => keys.has(word) || /[A-Z]{4}/.test(word)
  expect(paths.filter((path) => path[0]! in schema.properties && !path.every(isKey))).toEqual([])
})
