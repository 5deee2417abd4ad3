import type { Findings } from './findings.ts'
import { LOOSE, NUMBER, SYNTAX, UNKNOWN } from './marks.ts'

const { '{': OPEN, ',': COMMA, '}': CLOSE } = SYNTAX
const MAX_RANGE = 32

function range(body: string): string[] | undefined {
  if (!body.includes('..')) return undefined
  const [, from, to] = /^(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})$/.exec(body) ?? []
  const count = Number(to) - Number(from) + 1
  if (count > 0 && count <= MAX_RANGE) return Array.from({ length: count }, (_, at) => String(Number(from) + at))
  return /^[-\d.]+$/.test(body) ? [NUMBER, NUMBER] : [UNKNOWN + LOOSE]
}

/** The innermost list or range that closes first. Expanding inside out gives the same words as bash, some twice. */
function firstGroup(word: string): { start: number; end: number; choices: string[] } | undefined {
  const opens: { start: number; commas: number[] }[] = []
  for (let end = 0; end < word.length; end++) {
    if (word[end] === OPEN) opens.push({ start: end, commas: [] })
    else if (word[end] === COMMA) opens.at(-1)?.commas.push(end)
    const open = word[end] === CLOSE ? opens.pop() : undefined
    if (!open) continue
    const { start, commas } = open
    const choices =
      commas.length > 0
        ? [start, ...commas].map((from, at) => word.slice(from + 1, commas[at] ?? end))
        : range(word.slice(start + 1, Math.min(end, start + 64)))
    if (choices) return { start, end, choices }
  }
  return undefined
}

/** Bash pairs the outer braces of `{a}b,c}`. */
function hasStrayList(word: string): boolean {
  const open = word.indexOf(OPEN)
  const comma = open < 0 ? -1 : word.indexOf(COMMA, open)
  return comma >= 0 && word.includes(CLOSE, comma)
}

export function expandBraces(word: string, findings: Findings): string[] {
  const done: string[] = []
  const pending = [word]
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    findings.spend(1 + next.length / 32)
    const group = firstGroup(next)
    if (!group) done.push(hasStrayList(next) ? UNKNOWN + LOOSE : next)
    else {
      const [before, after] = [next.slice(0, group.start), next.slice(group.end + 1)]
      for (const choice of group.choices.reverse()) pending.push(before + choice + after)
    }
  }
  return done
}
