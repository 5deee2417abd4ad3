import { findAddresses } from '../effects/addresses.ts'
import { rawGitHubUrl, webUrl } from '../effects/hosts.ts'
import { effectsAskedIn, type NamedEffect } from './verbs.ts'

/** One message of the user's, prepared for matching. */
export interface Request {
  text: string
  folded: string
  words: ReadonlySet<string>
  /** The words that it spells with a capital, folded. */
  capitals: ReadonlySet<string>
  /** The kinds of action that it asks for. */
  asks: ReadonlySet<NamedEffect>
  /** The spans that the user dictated, folded. The user draws their bounds, so a model cannot encode data in a choice of words. */
  quotes: readonly string[]
  /** The URLs in it: each `urlKey`, and how the user spelt it. */
  urls: ReadonlyMap<string, string>
}

/** Ignores case, extra spaces and `http(s)://`. The Kelvin sign is not a capital k, though it lowercases to one. */
export const fold = (text: string): string =>
  text
    .replace(/[^\u212a\u2126\u212b]+/g, (run) => run.toLowerCase())
    .replace(/https?:\/\//g, '')
    .replace(/\s+/g, ' ')
    .trim()

/** A destination as it is compared: `#General` and `general` are one channel. */
export const foldName = (name: string): string => fold(name).replace(/^[#@]/, '')

/** `#` or `@`, if the name says whether it is a channel's or a user's. Anyone can make the user `@general`. */
export const sigilOf = (name: string): string | undefined => /^[#@]/.exec(fold(name))?.[0]

export const isSameName = (a: string, b: string): boolean =>
  foldName(a) === foldName(b) && (!sigilOf(a) || !sigilOf(b) || sigilOf(a) === sigilOf(b))

export const wordsOf = (folded: string): string[] => folded.match(/[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*/gu) ?? []

/** All of a URL but its scheme, or nothing if it is not a web address. Credentials and fragments carry data too. */
export function urlKey(text: string): string | undefined {
  const url = webUrl(text)
  return url?.href.slice(url.protocol.length + 2)
}

/** The keys under which a URL vouches: itself, itself without a fragment, and GitHub's raw form of it. */
export const urlKeys = (url: string): string[] =>
  [url, url.replace(/#.*/s, ''), rawGitHubUrl(url)].flatMap((form) => (form && urlKey(form)) || [])

/** Chinese, Japanese and Korean put no space between an address and the words around it. */
const UNSPACED = String.raw`[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]`

/** Ends a URL in `[URL](URL)`, in a list, in a table, in quotes or italics, and in Slack's `<URL|words>`. */
const BETWEEN_URLS = new RegExp(String.raw`\]\(|[|»]|,(?=https?:)|_(?!\w)|(?<=[\w/])(?=${UNSPACED})`, 'g')

const spelledUrls = (text: string): [key: string, spelling: string][] =>
  findAddresses([...new Set([text, text.replace(BETWEEN_URLS, ' ')])].join('\n')).flatMap(({ kind, text: url }) =>
    kind === 'url' || kind === 'host' ? urlKeys(url).map((key): [string, string] => [key, url]) : [],
  )

export const urlsIn = (text: string): string[] => spelledUrls(text).map(([key]) => key)

// An apostrophe inside a word neither opens nor closes a quote.
const QUOTED = /"([^"]{1,2000})"|“([^“”]{1,2000})”|(?<![\p{L}\p{N}])['‘]((?:[^'‘’]|['’](?=\p{L})){1,2000})['’]/gu

// "Post the following message in the new channel: …" quotes the rest of its line.
const INTRODUCED = /\b(?:following|this) (?:message|text|question)\b[^:.\n]{0,100}: ([^\n]{1,2000})/gi

export function prepareRequest(text: string): Request {
  const folded = fold(text)
  const quotes = [...folded.matchAll(QUOTED)].map((match) => (match[1] ?? match[2] ?? match[3] ?? '').trim())
  for (const [, rest = ''] of text.matchAll(INTRODUCED)) quotes.push(fold(rest))
  return {
    text,
    folded,
    words: new Set(wordsOf(folded)),
    capitals: new Set(text.match(/(?<![\p{L}\p{N}])[\p{Lu}\p{Lo}][\p{L}\p{N}]*/gu)?.map(fold)),
    asks: effectsAskedIn(folded),
    quotes,
    urls: new Map(spelledUrls(text)),
  }
}

/** The full stop of "Dr. Ng" or "Eve M. Ng" ends no sentence. */
export const SENTENCE_END = /(?:(?<!\b(?:dr|mrs?|ms|prof|inc|ltd|co|st|[a-z](?<= .)))\.|[!?;]) /

/** The words around a name. */
export interface Mention {
  before: string
  after: string
}

/** Far enough back for "from" at the head of a list of addresses. */
const LOOK_BACK = 600
const LOOK_AHEAD = 120
/** A name that a pasted text repeats without end has said all it has to by then. */
const MOST_MENTIONS = 200

const SCRIPT_CHANGES = new RegExp(`${UNSPACED}\\w|\\w${UNSPACED}`)
const JOINS_BEFORE = /[\p{L}\p{N}\p{M}][.@/\\_+%='’&#~!$*?^|-]*$/u
const JOINS_AFTER = /^[.@/\\_+%=?&#:~-]*[\p{L}\p{N}\p{M}]/u

/** Where `needle` stands as a whole token: `bob@x.com` is not in `bob@x.com.evil.org`, nor in `jim.bob@x.com`. */
export function* mentionsIn(folded: string, needle: string): Generator<Mention> {
  if (!/[\p{L}\p{N}]/u.test(needle)) return
  let left = MOST_MENTIONS
  for (let at = folded.indexOf(needle); at >= 0 && left > 0; at = folded.indexOf(needle, at + 1)) {
    const before = folded.slice(Math.max(0, at - LOOK_BACK), at)
    const after = folded.slice(at + needle.length, at + needle.length + LOOK_AHEAD)
    if (JOINS_BEFORE.test(before.slice(-16)) && !SCRIPT_CHANGES.test(before.slice(-1) + needle.charAt(0))) continue
    if (JOINS_AFTER.test(after) && !SCRIPT_CHANGES.test(needle.slice(-1) + after.charAt(0))) continue
    left--
    yield { before, after }
  }
}

export function mentions(requests: readonly Request[], text: string): boolean {
  const needle = fold(text)
  return requests.some((request) => !mentionsIn(request.folded, needle).next().done)
}
