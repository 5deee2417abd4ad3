import { decodeHTML } from 'entities/decode'
import { maskCodeBlocks } from '../content/markdown/blocks.ts'
import { type Address, findAddresses } from '../effects/addresses.ts'
import { webUrl } from '../effects/hosts.ts'
import type { PolicyConfig } from './config.ts'
import type { SessionState } from './state.ts'
import { voucherFor } from './vouch.ts'
import { urlKey } from './words.ts'

// Chat windows load images and preview links by themselves, so an answer can leak with no call at all.
// They also disagree about Markdown. So nothing here relies on parsing the answer as they would: each pass
// takes out whatever any of them might load, and puts words in its place so that no two halves can join.

type Keeps = (url: string) => boolean

const IMAGE_GONE = '(image removed)'
const LINK_GONE = '(link removed)'

/** A scheme, a host, or an escape that a renderer could decode into one. `src/a.ts:12` is none of these. */
const REMOTE = /^(?:[a-z][\w+.-]*:(?!\d+(?::\d+)?$)|[/\\]{2})|\\|&#?\w+;/i

const INLINE =
  /(!?)\[([^[\]\n]{0,1000})\]\(\s{0,20}<?((?:[^\s()<>]|\([^\s()]{0,200}\)){0,4000})>?(?:\s{1,20}"[^"\n]{0,500}")?\s{0,20}\)/g

const withoutInlineLinks = (text: string, keeps: Keeps): string =>
  text.replace(INLINE, (whole, bang: string, label: string, target: string) => {
    if (!REMOTE.test(target)) return whole
    if (bang) return IMAGE_GONE
    return keeps(target) ? whole : `${label} ${LINK_GONE}`
  })

const TAG = /<([a-z][a-z\d-]*)(?=[\s/])((?:"[^"<]*"|'[^'<]*'|[^<>])*)(>?)/gi
/** HTML's, then SVG's, which take `url(…)` or set another attribute. */
const LOADING_ATTRIBUTE =
  /(?:src|srcset|href|poster|background|action|data|content|style|srcdoc|ping|fill|stroke|mask|filter|cursor|clip-path|marker-\w{3,5}|attributeName)\s*=/i
/** A host, an escape or a scheme. In `data={a && b}`, the ampersands are no escape. */
const REMOTE_ATTRIBUTE = /\/\s*\/|&#|&\w+;|\\|h\s*t\s*t\s*p\s*(?:s\s*)?:|(?:href|src|action)\s*=[^\w=]*[a-z][\w+\s-]*:/i
/** Only at either end of the tag, where it cannot be part of the address. */
const PLAIN_ATTRIBUTE =
  /^(?: (?:target|rel|title|class)="[\w ]*"){1,4}|(?<=["'])(?: (?:target|rel|title|class)="[\w ]*"){1,4}$/gi

const withoutLoadingTags = (text: string, keeps: Keeps): string =>
  text.replace(TAG, (whole, name: string, attributes: string, closed: string) => {
    const loads = LOADING_ATTRIBUTE.test(attributes)
    // Where such a tag ends depends on the renderer, so it is made into text.
    if (!closed) return loads || /=\s*["']/.test(attributes) ? `< ${whole.slice(1)}` : whole
    if (!loads || !REMOTE_ATTRIBUTE.test(attributes)) return whole
    if (name.toLowerCase() !== 'a') return IMAGE_GONE
    const href = /^\s+href=(["'])([^"']*)\1\s*$/i.exec(attributes.replace(PLAIN_ATTRIBUTE, ''))?.[2]
    return href && keeps(href) ? whole : LINK_GONE
  })

/** From here on a renderer may pass text to the browser as it is: a line that a tag opens, or marked's raw elements. */
const RAW_HTML = /^[ \t>*+\d.)-]*<|<(?:code|kbd|pre|script)\b/im
const ODD_TAG = /<(?=[a-z])(?![a-z\d-]+(?:\s+[\w:-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>=]+))?){0,100}\s*\/?>)/gi

/** A browser also takes `<x:y style=…>` and `<img < src=…>` for tags, which `TAG` misreads. They are made into text. */
function withoutOddTags(text: string): string {
  const to = [...text.matchAll(new RegExp(LOADING_ATTRIBUTE, 'gi'))].at(-1)?.index
  if (to === undefined) return text
  const from = maskCodeBlocks(text).search(RAW_HTML)
  return from < 0 ? text : text.replace(ODD_TAG, (mark, at: number) => (at >= from && at < to ? '< ' : mark))
}

const STYLE = /<(?=style\b)(?:style[\w ="]{0,80}>([^<`]{0,20000})<\/style>)?/gi

/** A style sheet that could name a host, or whose end is in doubt, is made into text. */
const withoutLoadingStyles = (text: string): string =>
  text.replace(STYLE, (whole, sheet?: string) =>
    sheet === undefined || REMOTE_ATTRIBUTE.test(sheet) ? `< ${whole.slice(1)}` : whole,
  )

/** Every image that is left, but a plain local one, becomes a link. `vec![1]` is no image. */
function withoutOtherImages(text: string): string {
  const hasDefinitions = /\]:[\s>]*<?(?:https?:|\/\/)/i.test(text)
  return text.replace(/(?<!!)!+(?=\[)/g, (bangs, at: number) => {
    const rest = text.slice(at + bangs.length, at + 2000)
    const isLocal = /^\[[\w ,.-]*\]\((?!\/\/)[\w./-]+\)/.test(rest)
    const isText = !hasDefinitions && /^\[(?:[^[\]\\`<]|\[[^[\]\\`<]*\](?![[(]))*\](?![[(])/.test(rest)
    return isLocal || isText ? bangs : ''
  })
}

/** Any other place where Markdown expects a target: after `](`, or after a definition's `]:`. */
const TARGET = /(?<=\][(:])[\s>]{0,200}<?\s{0,200}((?:[^\s<>()\]]|\([^\s()\]]{0,200}\))+)/g
const AUTOLINK = /<(?=(?!https?:\/\/)[a-z][\w+.-]{1,31}:(?!:)[^\s<>]{1,4000}>)/gi

/** A definition's label opens its line. In `if rows[0]:` or `-> list[str]:`, the first bracket follows a word. */
const AFTER_INDEX = /(?<=(?:^|\n)[^[\n\r]{0,200}[\w)]\[[ -[\]-~]{0,200}\]:)/y

function followsIndex(text: string, at: number): boolean {
  AFTER_INDEX.lastIndex = at
  return AFTER_INDEX.test(text)
}

const withoutOtherTargets = (text: string, keeps: Keeps): string =>
  text
    .replace(TARGET, (whole, target: string, at: number) =>
      REMOTE.test(target) && !keeps(target) && !followsIndex(text, at) ? ` ${LINK_GONE}` : whole,
    )
    .replace(AUTOLINK, '< ')

const CODE = /```[^`]*```|(?<![`\\])`[^`\n]+`(?!`)/g

const proseOf = (text: string): string => text.replace(CODE, (code) => ' '.repeat(code.length))

/** A name of three or more labels can carry data in the first. In code it is far more often `this.user.name`. */
const carries = ({ kind, text }: Address, inProse: boolean): boolean =>
  kind === 'url' || (kind === 'host' && inProse && text.split('.').length > 2)

const unescaped = (word: string): string => decodeHTML(word.replace(/\\(?=[^\w\s])/g, ''))

/** Some renderers look for links after they have decoded `a\.b\.test` or `https&#58;//`. Plain ones come later. */
function withoutEscapedLinks(text: string): string {
  if (!/[\\&]/.test(text)) return text
  const prose = proseOf(text)
  const linksIn = (word: string) => findAddresses(word).filter((address) => carries(address, true)).length
  return text.replace(/\S+/g, (word, at: number) => {
    const decoded = prose[at] === ' ' ? word : unescaped(word)
    return decoded !== word && linksIn(decoded) > linksIn(word) ? LINK_GONE : word
  })
}

/** Renderers start a link at these whatever follows, as in `//data.b.sh`, `a.http://16909060/data` and `_www.b`. */
const LINK_START = /(?:(?<=:)\/\/|(?<![\p{L}\p{N}/])\/\/(?=[^\s./]{1,253}\.\S)|(?<![\p{L}\p{N}])www\.)(?=[^\s/])/giu

/**
 * Some renderers end a link at a bracket or a bar, and start another: `[https://nodejs.org/a][https://b.test/c]`.
 * Some take an address without a scheme for text, and link what is in its path.
 */
function holdsAnother(url: string): boolean {
  const end = url.search(/(?<!\/\/|::1)[[\]|(){}',;*~!]/)
  const rest = end > 0 ? url.slice(end) : ''
  const unlinked = /^(?:https?:)?\/\//i.test(url) ? rest : url.slice(1)
  return unlinked.search(LINK_START) >= 0 || findAddresses(rest).some((address) => carries(address, true))
}

/** Others read on to the next space, so that `https://nodejs.org"@b.test` and `https://nodejs.org。b。test` are b.test's. */
function runsOn(after: string, inProse: boolean): boolean {
  const [rest = ''] = after.split(/[\s<]/, 1)
  return /^\S*@/.test(after) || (inProse && /[\p{L}\p{N}]/u.test(rest) && !/^(?:["']?>|\]\()/.test(rest))
}

const CLOSED_TARGET = /\]\(((?:[^\s()]|\([^\s()]{0,200}\)){1,4000})\)/g

function withoutBareLinks(text: string, keeps: Keeps): string {
  const prose = proseOf(text)
  const between = (start: number, end?: number) =>
    text.slice(start, end).replace(LINK_START, (mark, at: number) => (prose[start + at] === ' ' ? mark : `${mark} `))
  let safe = ''
  let from = 0
  // In `[URL](URL)`, the two are separate addresses, and the second ends at its bracket.
  for (const address of findAddresses(text.replace(CLOSED_TARGET, '] $1 ').replaceAll('](', '] '))) {
    const { text: found, index } = address
    const inProse = prose[index] !== ' '
    if (!carries(address, inProse)) continue
    // The marks that close emphasis or a table's cell are no part of it.
    const isKept = (keeps(found) || keeps(found.replace(/[_~|]{1,2}$/, ''))) && !holdsAnother(found)
    const end = index + found.length
    const gap = isKept && runsOn(text.slice(end, end + 2000), inProse) ? ' ' : ''
    safe += between(from, index) + (isKept ? text.slice(index, end) + gap : LINK_GONE)
    from = end
  }
  return safe + between(from)
}

const PASSES = [
  withoutInlineLinks,
  withoutLoadingTags,
  withoutOddTags,
  withoutLoadingStyles,
  withoutOtherImages,
  withoutOtherTargets,
  withoutEscapedLinks,
  withoutBareLinks,
]

const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/

/** A tainted answer without remote images, and without links that nobody vouches for. */
export function checkReply(answer: string, state: SessionState, config: PolicyConfig): string {
  if (state.taint === 'clean' || config.taintGate === false) return answer
  const wasFetched = (url: string) => webUrl(url) && !url.includes('\\') && state.memory.fetched.has(urlKey(url) ?? '')
  const keeps: Keeps = (url) =>
    LOOPBACK.test(url) || voucherFor(url, state, config) !== undefined || wasFetched(url) === true
  return PASSES.reduce((text, pass) => pass(text, keeps), answer)
}
