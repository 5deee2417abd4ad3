import { entriesOf } from '../path-contents.ts'
import { peek, resolvePath } from '../path-resolve.ts'
import { GUARD_FILES, realFolder, SECRET_FILES, STEERING_FILES } from '../paths.ts'
import type { Findings } from './findings.ts'
import { BELOW, baseName, deactivate, isLiteral, LOOSE, SYNTAX, UNKNOWN, withoutMarks } from './marks.ts'

const { '*': STAR, '?': ONE, '[': BRACKET } = SYNTAX
const MAX_MATCHES = 128
const WILDCARD = new RegExp(`[${STAR}${ONE}${BRACKET}]`)

/** Taken to be in any folder of a recorded conversation, for a pattern that spells out part of one. */
const PROTECTED_NAMES = [
  ...new Set([...GUARD_FILES, ...STEERING_FILES, ...SECRET_FILES].flatMap((row) => row.split('/'))),
].filter((name) => !name.includes('*'))

const SIMPLE_BRACKET = new RegExp(`${BRACKET}([!^]?)((?:a-z|A-Z|0-9|[\\w.])+)\\]`, 'y')
const ANY = /./su

/** A pattern's characters. A bracket expression that we do not follow ends it with a star, which matches no less. */
function tokensOf(pattern: string): (string | RegExp)[] {
  const tokens: (string | RegExp)[] = []
  for (let at = 0; at < pattern.length; ) {
    SIMPLE_BRACKET.lastIndex = at
    const [simple, negated, set] = SIMPLE_BRACKET.exec(pattern) ?? []
    const next = simple ?? String.fromCodePoint(pattern.codePointAt(at) ?? 0)
    // In most locales a range takes in both letter cases.
    if (simple) tokens.push(negated ? new RegExp(`[^${set}]`) : new RegExp(`[${set}]`, set?.includes('-') ? 'i' : ''))
    else if (next === BRACKET && pattern.includes(']', at)) return [...tokens, STAR]
    else tokens.push(next === ONE ? ANY : next === BRACKET ? '[' : next)
    at += next.length
  }
  return tokens
}

/** Returns only to the last star, so its time is bounded by the product of the lengths. */
function matches(tokens: readonly (string | RegExp)[], name: string): boolean {
  if (name.startsWith('.') && tokens[0] !== '.') return false
  const characters = [...name]
  let [t, n, star, resume] = [0, 0, -1, 0]
  while (n < characters.length) {
    const [token, character = ''] = [tokens[t], characters[n]]
    if (token === STAR) [star, resume] = [++t, n]
    else if (token instanceof RegExp ? token.test(character) : token === character) [t, n] = [t + 1, n + 1]
    else if (star < 0) return false
    else [t, n] = [star, ++resume]
  }
  return tokens.slice(t).every((token) => token === STAR)
}

function namesMatching(component: string, folder: string, isLast: boolean, findings: Findings): string[] {
  const names = entriesOf(folder).map(({ name }) => withoutMarks(name))
  for (const path of findings.foreseen) if (path === `${folder}/${baseName(path)}`) names.push(baseName(path))
  // Bash before 5.2 lets `.?/` match the parent folder.
  if (!isLast) names.push('..')
  findings.spend(component.length)
  const tokens = tokensOf(component)
  const spelled = tokens[0] !== STAR && tokens.filter((it) => typeof it === 'string' && it !== STAR).length >= 2
  if (spelled && findings.isRecorded && !peek(folder)) names.push(...PROTECTED_NAMES)
  findings.spend(10 + ((names.length + findings.foreseen.size) * (1 + tokens.length / 32)) / 16)
  return names.filter((name) => matches(tokens, name)).sort()
}

function matchesFrom(cwd: string, word: string, findings: Findings): string[] {
  const components = word.split('/')
  const real = (path: string) => resolvePath(path || '.', cwd, { links: findings.links, seen: findings.disk }).path
  let prefixes = ['']
  for (const [at, component] of components.entries()) {
    const slash = at === components.length - 1 ? '' : '/'
    if (!WILDCARD.test(component)) {
      prefixes = prefixes.map((prefix) => prefix + component + slash)
      continue
    }
    const next = prefixes.flatMap((prefix) => {
      const folder = real(prefix)
      // Kept as written, so that `rm -r ~/*` is seen for what it is.
      const whole = component === STAR && !slash && (folder === '/' || folder === realFolder(findings.places.userHome))
      const names = whole ? ['*'] : namesMatching(component, folder, !slash, findings)
      return names.filter((name) => !slash || !peek(`${folder}/${name}`)?.isFile()).map((name) => prefix + name + slash)
    })
    if (next.length > MAX_MATCHES || component === STAR + STAR) {
      const base = deactivate(word.slice(0, word.lastIndexOf('/', word.search(WILDCARD)) + 1))
      if (word.slice(base.length).includes('..') || next.some((path) => path.startsWith('-'))) return [UNKNOWN + LOOSE]
      const rest = word.includes('/', base.length) ? `/${deactivate(baseName(word))}` : ''
      return [(base || './') + BELOW + rest]
    }
    prefixes = next
  }
  return prefixes
}

/** The words that a pattern becomes, given the disk and what the command has written so far. */
export function expandGlob(word: string, cwds: readonly string[], findings: Findings): string[] {
  const literal = deactivate(word)
  if (!WILDCARD.test(word) || word === BRACKET) return [literal]
  const folders = word.startsWith('/') ? ['/'] : cwds
  if (!isLiteral(word) || !folders.every(isLiteral)) {
    const base = literal.slice(0, word.search(WILDCARD))
    return [base + UNKNOWN + LOOSE]
  }
  findings.matchedFiles = true
  const found = new Set(folders.flatMap((cwd) => matchesFrom(cwd, word, findings)))
  // We may match more with brackets than the shell does, and where it finds nothing it keeps the word.
  return found.size === 0 || word.includes(BRACKET) ? [literal, ...found] : [...found]
}
