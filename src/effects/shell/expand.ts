import { dirname } from 'node:path/posix'
import type { ArithmeticExpression, Assignment, ParameterExpansionPart, Word, WordPart } from 'unbash'
import { checkArithmetic, checkNumber } from './arithmetic.ts'
import { expandBraces } from './braces.ts'
import { expandGlob } from './glob.ts'
import {
  baseName,
  blurred,
  DOWNLOADED,
  deactivate,
  isArbitrary,
  isLiteral,
  LOOSE,
  NUMBER,
  SYNTAX,
  UNKNOWN,
  withoutMarks,
} from './marks.ts'
import type { Shell } from './shell.ts'
import { lookUp } from './variables.ts'

const { '~': TILDE, ' ': BREAK, '': QUOTE, '{': OPEN } = SYNTAX
const SPECIAL = /[\\*?[{~]/
const LEADING_TILDE = new RegExp(`^([\\w]+=)?${TILDE}([^/]*)`)
/** Braces expand before variables do, so `$a{b,c}` reads `$ab` and `$ac`. */
const NAME_MEETS_BRACE = /\$\w+[{,}]|\$[,}]/

const markOf = (character: string) => SYNTAX[character as keyof typeof SYNTAX]

/** The pipe that `<(…)` stands for. What would be read from it follows. */
export const PIPE = '/dev/fd/63/'

const activate = (source: string) =>
  source.replace(/\\([\s\S])|[*?[{,}~]/g, (match, escaped?: string) =>
    escaped === undefined ? markOf(match) : escaped === '\n' ? '' : escaped + QUOTE,
  )

/** An expansion outside quotes is split at blanks, and its wildcards are live. */
function split(value: string): string {
  const pieces = value.replace(/[ \t\n]+/g, BREAK).replace(/[*?[]/g, markOf)
  return isArbitrary(value) ? pieces + LOOSE : pieces
}

function parameterValue(part: ParameterExpansionPart, shell: Shell): string {
  const { parameter, prefix, index, operation } = part
  const value = lookUp(parameter, shell.state, shell.findings)
  const several = index?.text === '@' || parameter === '@' ? LOOSE : ''
  if (prefix === '!') shell.findings.opaque('indirect expansion')
  if (index && index.text !== '@' && index.text !== '*') checkNumber(expandText(index, shell), shell)
  switch (operation?.type) {
    case undefined:
      if (prefix === '#') return NUMBER
      return prefix || index ? UNKNOWN + several : value
    case 'Default': {
      const fallback = expandText(operation.operand, shell)
      if (!prefix && !index && value !== '' && isLiteral(value) && !operation.operator.endsWith('+')) return value
      if (operation.operator.endsWith('=')) shell.assign(parameter, blurred(value, fallback))
      return parameter === 'TMPDIR' && operation.operator === ':-' ? fallback : blurred(value, fallback) + several
    }
    case 'Slice':
      for (const bound of [operation.offset, operation.length]) if (bound) checkNumber(expandText(bound, shell), shell)
      break
    case 'Replace':
      expandText(operation.pattern, shell)
      expandText(operation.replacement, shell)
      break
    case 'Remove':
    case 'CaseModification':
      if (operation.operand) expandText(operation.operand, shell)
      break
    default:
      // `${x@P}` runs the substitutions in a value, and so does zsh's `${(e)x}`.
      shell.findings.opaque('expansion that evaluates')
  }
  return blurred(value) + several
}

function render(part: WordPart, quoted: boolean, shell: Shell): string {
  const expansion = (value: string) => (quoted ? value : split(value))
  switch (part.type) {
    case 'Literal':
      return quoted ? part.value : activate(part.text)
    case 'SingleQuoted':
      return QUOTE + part.value
    case 'AnsiCQuoted':
      return QUOTE + withoutMarks(part.value)
    case 'DoubleQuoted':
    case 'LocaleString':
      return QUOTE + renderAll(part.parts, true, shell)
    case 'Glob':
      if (part.kind === 'bracket') return `${SYNTAX['[']}${renderAll(part.parts, quoted, shell)}]`
      return activate(part.text)
    case 'BraceExpansion':
      return part.parts ? OPEN + renderAll(part.parts, quoted, shell) + SYNTAX['}'] : activate(part.text)
    case 'SimpleExpansion':
      return expansion(lookUp(part.text.slice(1), shell.state, shell.findings))
    case 'ParameterExpansion':
      return expansion(parameterValue(part, shell))
    case 'CommandExpansion':
      if (part.text.startsWith('${')) shell.findings.opaque('substitution in the current shell')
      return expansion(shell.substitute(part.script))
    case 'ArithmeticExpansion':
      expandArithmetic(part.expression, shell)
      return NUMBER
    case 'ProcessSubstitution':
      return PIPE + (shell.substitute(part.script) === DOWNLOADED ? DOWNLOADED : '')
    case 'ExtendedGlob':
      // To zsh, `*(e:…:)` is a command to run for each file.
      shell.findings.unproven('extended pattern')
      renderAll(part.parts ?? [], true, shell)
      return UNKNOWN + LOOSE
  }
}

function renderAll(parts: readonly WordPart[], quoted: boolean, shell: Shell): string {
  let text = ''
  for (const part of parts) {
    // The parser reads a nested substitution afresh at each level.
    shell.findings.spend(1 + ('script' in part || 'operation' in part ? part.text.length / 64 : 0))
    const piece = render(part, quoted, shell)
    shell.findings.spend(piece.length / 256)
    text += piece
  }
  return text
}

function expandTilde(word: string, shell: Shell): string {
  return word.replace(LEADING_TILDE, (match, assignment = '', user: string) => {
    const { userHome } = shell.findings.places
    if (user.includes(QUOTE)) return match
    if (user === '') return assignment + lookUp('HOME', shell.state, shell.findings)
    if (user === baseName(userHome)) return assignment + userHome
    if (user === 'root') return `${assignment}/root`
    return assignment + (/^[a-z_][\w.-]*$/i.test(user) ? `${dirname(userHome)}/${user}` : UNKNOWN)
  })
}

/** The text of a here-document, or of anything else that is expanded as if in double quotes. */
export const expandParts = (parts: readonly WordPart[], shell: Shell): string =>
  deactivate(renderAll(parts, true, shell))

/** A word where it is neither split nor matched against files, as on the right of an assignment. */
export function expandText(word: Word, shell: Shell): string {
  const rest = word.parts ? renderAll(word.parts, true, shell) : word.value
  return deactivate(word.text.startsWith('~') ? expandTilde(TILDE + rest.slice(1), shell) : rest)
}

/** The arguments that a word becomes. */
export function expandWord(word: Word, shell: Shell): string[] {
  const { findings } = shell
  findings.spend(1)
  if (!word.parts && !SPECIAL.test(word.text)) return [word.value]
  const rendered = word.parts ? renderAll(word.parts, false, shell) : activate(word.text)
  const choices = rendered.includes(OPEN) ? expandBraces(rendered, findings) : [rendered]
  if (choices.length > 1 && NAME_MEETS_BRACE.test(word.text)) findings.opaque('computed variable name')
  return choices
    .flatMap((choice) => expandTilde(choice, shell).split(BREAK))
    .filter((field) => field !== '')
    .flatMap((field) => expandGlob(field.replaceAll(QUOTE, ''), shell.state.cwds, findings))
}

export function expandArithmetic(expression: ArithmeticExpression | undefined, shell: Shell): void {
  checkArithmetic(expression, shell, (parts) => expandParts(parts, shell))
}

/** What a variable holds after an assignment. The elements of an array are not told apart. */
export function assignedValue({ name, value, append, index }: Assignment, shell: Shell): string {
  if (index) checkNumber(expandText(index, shell), shell)
  if (value.type === 'ArrayValue') {
    if (value.elements.some((element) => element.text.startsWith('['))) shell.findings.unproven('array subscript')
    return blurred(value.elements.flatMap((element) => expandWord(element, shell)).join(''))
  }
  const text = expandText(value, shell)
  if (index) return blurred(text)
  return append ? lookUp(name, shell.state, shell.findings) + text : text
}
