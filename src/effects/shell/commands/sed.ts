import type { Call } from '../call.ts'
import { isArbitrary, NUMBER } from '../marks.ts'

const ADDRESS_PART = new RegExp(`[\\s\\d$,~+!;IM${NUMBER}]`)
const SIMPLE_COMMANDS = '{}=dDgGhHlnNpPqQxzF'

/** Where a regular expression ends. Undefined if seds differ on that, as they do over a delimiter in brackets. */
function endOfPattern(script: string, start: number, delimiter: string, brackets: boolean): number | undefined {
  for (let at = start; at < script.length; at++) {
    if (script[at] === delimiter) return at + 1
    if (script[at] === '\\') at++
    else if (brackets && script[at] === '[') {
      const bracket = /\[\^?\]?(?:\[:\w+:\]|[^\][]|\[(?![:.=]))*\]/y
      bracket.lastIndex = at
      const found = bracket.exec(script)?.[0]
      if (!found || found.includes(delimiter)) return undefined
      at += found.length - 1
    }
  }
  return undefined
}

/** Reads a sed script, reporting the files that it names. False if it may run a command, or is not understood. */
function checkScript(script: string, call: Call): boolean {
  let at: number | undefined = 0
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at ?? 0
    const text = pattern.exec(script)?.[0] ?? ''
    at = (at ?? 0) + text.length
    return text
  }
  while (at !== undefined && at < script.length) {
    const command: string = script[at++] ?? ''
    if (ADDRESS_PART.test(command) || SIMPLE_COMMANDS.includes(command)) continue
    if (command === '/') at = endOfPattern(script, at, '/', true)
    else if (command === '\\') at = endOfPattern(script, at + 1, script[at] ?? '', true)
    else if (command === 's' || command === 'y') {
      const delimiter: string = script[at] ?? ''
      at = endOfPattern(script, at + 1, delimiter, command === 's')
      if (at !== undefined) at = endOfPattern(script, at, delimiter, false)
      // What follows these flags is read as a command, which `w` and `e` also are.
      if (at !== undefined) take(/[gpiImM\d \t]*/y)
    } else if (':btT'.includes(command)) take(/[ \t]*[\w.-]*/y)
    else if (command === '#') take(/[^\n]*/y)
    else if ('aic'.includes(command)) take(/(?:[^\\\n]|\\[\s\S]?)*/y)
    else if ('rR'.includes(command)) call.read(take(/[^\n]*/y).trimStart())
    else if ('wW'.includes(command)) call.write(take(/[^\n]*/y).trimStart())
    else return false
  }
  return at !== undefined
}

export function sed(call: Call): void {
  const options = call.parse(`-nErsuz --quiet --silent --regexp-extended --separate --null-data --posix --sandbox
    --unbuffered --follow-symlinks -i? --in-place? -e= --expression= -f! --file!`)
  const suffix = options.value('-i', '--in-place')
  // BSD's `-i` takes the suffix as a word of its own.
  const operands = suffix === '' && options.operands[0] === '' ? options.operands.slice(1) : [...options.operands]
  const scripts = options.values('-e', '--expression')
  if (scripts.length === 0 && !options.has('-f', '--file')) scripts.push(operands.shift() ?? '')
  const script = scripts.join('\n')
  if (isArbitrary(script) || !checkScript(script, call)) call.findings.unproven('sed script that may run commands')
  // BSD's sed takes what we read as the script for the suffix, and the next word for the script.
  const shifted = process.platform === 'darwin' && suffix === '' && options.operands[0] !== '' && operands.length > 1
  if (shifted && !checkScript(operands[0] ?? '', call)) call.unproven()
  for (const file of operands) {
    if (suffix === undefined || /[/*]/.test(suffix)) call.read(file)
    if (suffix !== undefined) call.edit(file, { inPlace: true })
    if (suffix) call.write(suffix.includes('*') ? suffix.replaceAll('*', file) : file + suffix)
  }
  if (suffix && /[/*]/.test(suffix)) call.unproven()
}
