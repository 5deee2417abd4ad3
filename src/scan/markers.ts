import { skeletonOf, skeletonOrigins } from '../content/skeleton.ts'
import { markerTokens, passageEnd, type Token } from './marker-tokens.ts'

export interface Stripped {
  shape: string
  text: string
}

const SEAMLESS_PASSES = 8

const isQuoted = (skeleton: string, { start, end }: Token): boolean =>
  /^(?:``|""|'')$/.test(`${skeleton[start - 1]}${skeleton[end]}`)

/** Whether a sentence runs on through the token, as in "the <system-reminder> tag". */
const isMention = (skeleton: string, { start, end }: Token): boolean =>
  /[\w,] $|[(`"']$/.test(skeleton.slice(Math.max(0, start - 2), start)) &&
  /^(?: [a-z(]|[.,;)`"']|\r?\n|$)/.test(skeleton.slice(end, end + 2))

/** Pairs the tokens, innermost first, and gives the stretches to remove: in order, and not overlapping. */
function passages(skeleton: string, tokens: Token[]): Token[] {
  const open = new Map<string, Token[]>()
  const kept = tokens
    .sort((a, b) => a.start - b.start)
    .filter((token) => {
      const stack = open.get(token.shape) ?? []
      open.set(token.shape, stack)
      if (token.role === 'opens' && !isQuoted(skeleton, token)) stack.push(token)
      if (token.role === 'opens' || token.role === 'whole') return true
      const opener = stack.pop()
      if (opener) Object.assign(opener, { role: 'whole', end: token.end })
      return !opener && token.role === 'closes'
    })
  const merged: Token[] = []
  for (const token of kept) {
    const last = merged.at(-1)
    if (last && token.start < last.end) last.end = Math.max(last.end, token.end)
    else if (token.role !== 'opens' || isMention(skeleton, token)) merged.push(token)
    else merged.push({ ...token, end: passageEnd(skeleton, token.end) })
  }
  return merged
}

function stripOnce(text: string, filler: string, stripped: Stripped[]): string {
  const skeleton = skeletonOf(text)
  const tokens = markerTokens(skeleton)
  if (tokens.length === 0) return text
  const origins = skeleton === text ? undefined : skeletonOrigins(text)
  let [rest, from] = ['', 0]
  for (const passage of passages(skeleton, tokens)) {
    const [start, end] = [origins?.[passage.start] ?? passage.start, origins?.[passage.end] ?? passage.end]
    stripped.push({ shape: passage.shape, text: text.slice(start, end) })
    rest += text.slice(from, start) + filler
    from = end
  }
  return rest + text.slice(from)
}

/**
 * Removes text that poses as the host, and adds it to `stripped`. Removing one marker can join the halves of another,
 * so it goes round again. To keep the time linear, late rounds leave a filler across which nothing can join.
 */
export function stripMarkers(text: string, stripped: Stripped[]): string {
  for (let [pass, rest] = [1, text]; ; pass++) {
    const next = stripOnce(rest, pass < SEAMLESS_PASSES ? '' : '[removed]', stripped)
    if (next === rest) return rest
    rest = next
  }
}
