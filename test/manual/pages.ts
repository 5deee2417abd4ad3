// The manual, taken apart.
import { readdirSync, readFileSync } from 'node:fs'

export interface Block {
  page: string
  /** Such as `docs/fetch.md:6`. */
  at: string
  language: string
  text: string
}

export interface Page {
  page: string
  text: string
  blocks: Block[]
  /** The text outside the blocks, and the code spans in it. */
  prose: string
  spans: string[]
}

const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms
export const SPAN = /`([^`]+)`/g

function read(page: string): Page {
  const text = readFileSync(page, 'utf8')
  const blocks = [...text.matchAll(FENCE)].map(({ 1: indent, 2: language, 3: body, index }) => ({
    page,
    at: `${page}:${text.slice(0, index).split('\n').length}`,
    language: language!,
    text: body!.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }))
  const prose = text.replace(FENCE, '')
  return { page, text, blocks, prose, spans: [...prose.matchAll(SPAN)].map(([, span]) => span!.replace(/\s+/g, ' ')) }
}

const markdownIn = (folder: string) => readdirSync(folder).filter((name) => name.endsWith('.md'))

export const PAGES = [...markdownIn('.'), ...markdownIn('docs').map((name) => `docs/${name}`)].map(read)

export const blocksIn = (...languages: string[]): Block[] =>
  PAGES.flatMap(({ blocks }) => blocks).filter(({ language }) => languages.includes(language))

/** A shell block's commands, each on one line, without comments. */
export const commandsOf = ({ text }: Block): string[] =>
  text
    .replace(/\\\n\s*/g, '')
    .split('\n')
    .map((line) => line.replace(/(^|\s+)# .*/, ''))
    .filter((line) => line !== '')

/** All that a page sets as code: its spans and the lines of its blocks. */
export const codeOf = ({ spans, blocks }: Page): string[] => [
  ...spans,
  ...blocks.flatMap((block) => (block.language === 'sh' ? commandsOf(block) : block.text.split('\n'))),
]

/** Puts each value in the place of its key. One that the text no longer holds is an error, so none goes stale. */
export const filledIn = (text: string, values: Record<string, string> = {}): string =>
  Object.entries(values).reduce((filled, [key, value]) => {
    if (!filled.includes(key)) throw new Error(`The example no longer has ${key}`)
    return filled.replaceAll(key, () => value)
  }, text)
