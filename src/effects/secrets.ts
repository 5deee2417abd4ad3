import { unescape as percentDecode } from 'node:querystring'
import { rules } from '@secretlint/secretlint-rule-preset-recommend'

type Span = readonly [start: number, end: number]

/** Shapes that secretlint lacks, or knows only whole: half a private key is still a leak. */
const MORE_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:[\w+/=\s\\]{16,16384})/,
    /\b(?:AKIA|ASIA)(?!IOSFODNN7EXAMPLE)[A-Z\d]{16}\b/, // AWS access key id
    /\bAIza[\w-]{35}/, // Google API key
    /\bya29\.[\w-]{30,}/, // Google OAuth token
    /\b[sr]k_(?:live|test)_[A-Za-z\d]{20,}/, // Stripe
    /(?<![\w-])sk-(?:ant-|proj-|or-|(?=[A-Za-z\d]{32}))[\w-]{24,}/, // model providers, at any length
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/, // a signed JSON Web Token
    /\bpypi-AgE[\w-]{50,}/,
    /\bAGE-SECRET-KEY-1[A-Z\d]{58}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
)

// secretlint's engine is asynchronous and honours "disable" comments in the text that it checks, which here
// is hostile. So its scanner rules are called directly, with the little of a context that they use.
let reported: Span[] = []
const context = { createTranslator: () => () => '', report: ({ range }: { range: Span }) => reported.push(range) }
const scanners = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => rule.create(context as never, {}).file)

function shapesIn(content: string): Span[] {
  reported = [...content.matchAll(MORE_SHAPES)].map(({ index, 0: match }) => [index, index + match.length])
  for (const scanner of scanners) scanner?.({ content } as never)
  return reported
}

const DENSE = String.raw`[\w+/=.:@%~-]`
/** Every shape holds such a run, and prose holds almost none. V8 skips ahead only if the twenty are spelt out. */
const DENSE_RUN = new RegExp(`${DENSE.repeat(20)}${DENSE}*|-----BEGIN `, 'g')
/** Enough before a run for `aws_secret_access_key = `, and after it for a PEM header. */
const MARGIN = 64

function denseSpans(text: string): Span[] {
  const spans: [number, number][] = []
  for (const { index, 0: run } of text.matchAll(DENSE_RUN)) {
    const last = spans.at(-1)
    const end = index + run.length + MARGIN
    if (last && last[1] >= index - MARGIN) last[1] = end
    else spans.push([Math.max(0, index - MARGIN), end])
  }
  return spans
}

// `x{26}x*` stands for `x{26,}`, which in V8 fills the stack on a run of a few megabytes.
const ENCODINGS = [
  { run: /[\w+/-]{26}[\w+/-]*(?:\r?\n[A-Za-z\d+/]{4}[A-Za-z\d+/]*)*/g, unit: 4, as: 'base64' },
  { run: /[A-Fa-f\d]{40}[A-Fa-f\d]*/g, unit: 2, as: 'hex' },
] as const

/** What `text` says once decoded. A run may start mid-word, so each alignment is tried. */
function decoded(text: string): string {
  const readings = /%[A-Fa-f\d]{2}/.test(text) ? [percentDecode(text)] : []
  for (const { run, unit, as } of ENCODINGS) {
    for (const [encoded] of text.matchAll(run)) {
      for (let skip = 0; skip < unit; skip++) {
        const bytes = Buffer.from(encoded.slice(skip), as).toString('latin1')
        for (const [readable] of bytes.matchAll(/[\t\n\r -~]{20}[\t\n\r -~]*/g)) readings.push(readable)
      }
    }
  }
  return readings.join('\n')
}

/** Whether `text` holds a key, token or private key, known by its shape, plain or under two layers of encoding. */
export function hasSecret(written: string, layers = 2): boolean {
  const text = written.replace(/\p{Cf}/gu, '')
  const dense = denseSpans(text)
    .map(([start, end]) => text.slice(start, end))
    .join('\n')
  if (dense === '') return false
  return shapesIn(dense).length > 0 || (layers > 0 && hasSecret(decoded(dense), layers - 1))
}

/** `text` with each plainly written secret blanked, for keeping. */
export function maskSecrets(text: string): string {
  if (!hasSecret(text, 0)) return text
  let masked = ''
  let from = 0
  for (const [start, end] of shapesIn(text).sort(([a], [b]) => a - b)) {
    if (start >= from) masked += `${text.slice(from, start)}[secret]`
    // Some rules report a range that starts at the key's name but has only the value's length.
    const rest = /^[\w+/=-]*/.exec(text.slice(end, end + MARGIN))?.[0] ?? ''
    from = Math.max(from, end + rest.length)
  }
  return masked + text.slice(from)
}
