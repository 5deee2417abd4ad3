import { entriesOf } from '../path-contents.ts'
import { peek, resolvePath } from '../path-resolve.ts'
import { GUARD_FILES, realFolder, SECRET_FILES, STEERING_FILES } from '../paths.ts'
import type { Findings } from './findings.ts'
import { BELOW, baseName, deactivate, isLiteral, LOOSE, SYNTAX, UNKNOWN, withoutMarks } from './marks.ts'

const { '*': STAR, '?': ONE, '[': BRACKET } = SYNTAX
const MAX_MATCHES = 128
const WILDCARD = new RegExp(`[${STAR}${ONE}${BRACKET}]`)

/** Tried when a pattern matches nothing here, since a recorded command ran on another disk. */
const PROTECTED_NAMES = [
  ...new Set([...GUARD_FILES, ...STEERING_FILES, ...SECRET_FILES].flatMap((row) => row.split('/'))),
].filter((name) => !name.includes('*'))

/** Replaces bracket expressions with wildcards that match no less. */
function widen(pattern: string): string {
  const [open, close] = [pattern.indexOf(BRACKET), pattern.lastIndexOf(']')]
  if (open < 0 || close < open) return pattern.replaceAll(BRACKET, '[')
  const single = pattern.indexOf(']') === close
  return pattern.slice(0, open) + (single ? ONE : STAR) + pattern.slice(close + 1).replaceAll(BRACKET, '[')
}

/** Returns only to the last star, so its time is bounded by the product of the lengths. */
function matches(pattern: string, name: string): boolean {
  if (name.startsWith('.') && !pattern.startsWith('.')) return false
  let [p, n, star, resume] = [0, 0, -1, 0]
  while (n < name.length) {
    if (pattern[p] === STAR) [star, resume] = [++p, n]
    else if (pattern[p] === ONE || pattern[p] === name[n]) {
      p++
      n += pattern[p - 1] === ONE && (name.codePointAt(n) ?? 0) > 0xffff ? 2 : 1
    } else if (star < 0) return false
    else [p, n] = [star, ++resume]
  }
  while (pattern[p] === STAR) p++
  return p === pattern.length
}

function namesMatching(component: string, folder: string, findings: Findings): string[] {
  const names = entriesOf(folder).map(({ name }) => withoutMarks(name))
  for (const path of findings.foreseen) if (path === `${folder}/${baseName(path)}`) names.push(baseName(path))
  findings.spend(10 + (names.length + findings.foreseen.size) / 16)
  const pattern = widen(component)
  const found = names.filter((name) => matches(pattern, name))
  // Bash before 5.2 lets `.?` match the parent folder.
  if (matches(pattern, '..') && pattern !== `.${STAR}`) found.push('..')
  if (found.length > 0 || pattern.split(WILDCARD).join('').length < 2 || pattern.startsWith(STAR)) return found.sort()
  return PROTECTED_NAMES.filter((name) => matches(pattern, name))
}

function matchesFrom(cwd: string, word: string, findings: Findings): string[] {
  const components = word.split('/')
  const real = (path: string) => resolvePath(path || '.', cwd, { links: findings.links }).path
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
      const names = whole ? ['*'] : namesMatching(component, folder, findings)
      return names.filter((name) => !slash || !peek(`${folder}/${name}`)?.isFile()).map((name) => prefix + name + slash)
    })
    if (next.length > MAX_MATCHES || component === STAR + STAR) {
      const base = deactivate(word.slice(0, word.lastIndexOf('/', word.search(WILDCARD)) + 1))
      if (word.slice(base.length).includes('..') || next.some((path) => path.startsWith('-'))) return [UNKNOWN + LOOSE]
      return [(base || './') + BELOW]
    }
    prefixes = next
  }
  return prefixes
}

/** The words that a pattern becomes, given the disk and what the command has written so far. */
export function expandGlob(word: string, cwds: readonly string[], findings: Findings): string[] {
  const literal = deactivate(word)
  if (!WILDCARD.test(word) || !WILDCARD.test(widen(word))) return [literal]
  const folders = word.startsWith('/') ? ['/'] : cwds
  if (!isLiteral(word) || !folders.every(isLiteral)) {
    const base = literal.slice(0, word.search(WILDCARD))
    return [base + UNKNOWN + LOOSE]
  }
  findings.matchedFiles = true
  const found = new Set(folders.flatMap((cwd) => matchesFrom(cwd, word, findings)))
  // Brackets were widened, so the shell may have found no match where we did.
  return found.size === 0 || word.includes(BRACKET) ? [literal, ...found] : [...found]
}
