import { resolve } from 'node:path/posix'
import { peek, resolvePath } from '../../path-resolve.ts'
import { checkNumber } from '../arithmetic.ts'
import type { Call, Family } from '../call.ts'
import { BELOW, blurred, isArbitrary, isLiteral, LOOSE, mayBeOption, UNKNOWN } from '../marks.ts'
import { parseOptions } from '../options.ts'
import { isName, lookUp } from '../variables.ts'

/** `cd` can fail, and then the commands after a `;` run where they were. */
function changeFolder(call: Call): void {
  const { shell, findings } = call
  const options = call.parse('* -LPe')
  const [first, ...more] = options.operands
  const asked = first ?? (call.name === 'cd' ? lookUp('HOME', shell.state, findings) : '-')
  const target = more.length > 0 || /^[-+]\d*$/.test(asked) ? UNKNOWN : asked
  const before = shell.state
  const cwds = call.absolute(target).map((path) => {
    if (!isLiteral(path)) return `/${UNKNOWN}`
    findings.spend(10 + path.length / 16)
    findings.trace(path)
    const real = (it: string) => resolvePath(it, '/', { links: findings.links, seen: findings.disk }).path
    // Bash applies `..` to the path as it is spelled, unless that leads nowhere.
    const logical = resolve(path)
    if (path.includes('..') && real(logical) !== real(path)) call.unproven()
    return options.has('-P') ? real(path) : logical
  })
  shell.state = { ...before, cwds: [...new Set(cwds)] }
  const disturbed = findings.acts.some((act) => act.kind === 'remove' || (act.kind === 'edit' && !act.creates))
  const exists = findings.isRecorded || cwds.every((cwd) => peek(`${cwd}/.`))
  if (!exists || disturbed || options.given.some(({ name }) => name !== '-P')) call.failed = before
}

function declare(call: Call): void {
  const options = parseOptions('-xgpar', call.args)
  const exported = call.name === 'export' || options.has('-x')
  // `-n` makes an alias of another variable, and `-i` evaluates what is assigned.
  if (options.unlisted || options.has('-r', '-a') || call.name === 'readonly') call.unproven()
  if (options.operands.length === 0 || options.has('-p')) call.act('reveal')
  for (const operand of options.operands) {
    const equals = operand.indexOf('=')
    const name = equals < 0 ? operand : operand.slice(0, equals)
    const value = equals < 0 ? UNKNOWN : operand.slice(equals + 1)
    // `declare x='($(…))'` evaluates the text if `x` is an array, and `local` fails outside a function.
    if (call.name !== 'export' && (value.startsWith('(') || isArbitrary(value))) call.unproven()
    call.shell.assign(name, call.name === 'local' || options.has('-p') ? blurred(value) : value, exported)
  }
}

function read(call: Call): void {
  const options = call.parse('-res -adnNptu=')
  const names = [...options.operands, ...options.values('-a')]
  const wholeLine = names.length === 1 && call.stdin.includes(BELOW) && !options.has('-a', '-n', '-N', '-u')
  for (const name of names) call.shell.assign(name, wholeLine ? call.stdin + LOOSE : blurred(call.stdin))
}

function printf(call: Call): void {
  const options = call.parse('+ -v=')
  const [format = '', ...values] = options.operands
  for (const name of options.values('-v')) call.shell.assign(name, blurred(...call.args))
  // `%n` assigns to a variable.
  if (isArbitrary(format) || /%[^a-zA-Z%]{0,16}[hlL]?n/.test(format)) call.unproven()
  if (options.given.length > 0) return
  if (values.length === 0 && !/[%\\]/.test(format.replaceAll('\\n', ''))) call.prints = format.replaceAll('\\n', '\n')
  else if (format === '%s\\n' || format === '%s') call.prints = printed(values, format === '%s' ? '' : '\n')
}

const printed = (args: readonly string[], separator: string) => args.join(separator).replaceAll(LOOSE, '')

function echo(call: Call): void {
  const args = call.args[0] === '-n' ? call.args.slice(1) : call.args
  // Shells differ over options and backslashes.
  if (!/^-[neE]*$/.test(args[0] ?? '') && !args.some((arg) => arg.includes('\\'))) call.prints = printed(args, ' ')
}

/** `-v 'a[$(…)]'` runs the substitution, and a word that is not quoted could bring both halves. */
function test(call: Call): void {
  for (const [at, arg] of call.args.entries()) {
    const next = call.args[at + 1] ?? ''
    const mayAskForVariable = arg === '-v' || mayBeOption(arg)
    if (arg.includes(LOOSE) || (mayAskForVariable && (next.includes('[') || isArbitrary(next)))) call.unproven()
  }
}

function set(call: Call): void {
  if (call.args.length === 0) call.act('reveal')
  const safe = /^(?:[-+][euxvEC]*o?|errexit|nounset|pipefail|xtrace|verbose|errtrace|noclobber)$/
  if (!call.args.every((arg, at) => safe.test(arg) && (/^[-+]/.test(arg) || call.args[at - 1]?.endsWith('o')))) {
    call.unproven()
    forgetPositionals(call)
  }
}

function forgetPositionals({ shell }: Call): void {
  shell.state = { ...shell.state, variables: new Map([...shell.state.variables].filter(([name]) => isName(name))) }
}

function evaluate(call: Call, code: string): void {
  call.refuseDownloaded(code)
  if (isArbitrary(code)) call.opaque()
  else call.unproven()
  call.prints = blurred(call.shell.evaluate(code))
}

export const builtins: Family = {
  ': true false exit logout dirs times help type': () => {},
  // `jobs -x` runs a command, and `history -w` writes a file.
  'jobs history': (call) => call.parse('-lp'),
  'break continue return': (call) => call.shell.jump(),
  'cd pushd popd': changeFolder,
  pwd: (call) => {
    if (call.args.length === 0) call.prints = lookUp('PWD', call.shell.state, call.findings)
  },
  echo,
  printf,
  'test [': test,
  'export declare typeset local readonly': declare,
  read,
  'mapfile readarray': (call) => {
    for (const name of call.parse('-t -dnOsuc= -C!').operands) call.shell.assign(name, blurred(call.stdin))
  },
  unset: (call) => {
    for (const name of call.parse('-fv').operands) call.shell.assign(name, UNKNOWN)
  },
  getopts: (call) => call.shell.assign(call.args[1] ?? '', UNKNOWN),
  let: (call) => {
    for (const arg of call.args) call.shell.evaluate(`((${arg}))`)
    if (call.args.some((arg) => !/^[\w\s=+*/%<>-]*$/.test(arg))) checkNumber(UNKNOWN, call.shell)
  },
  set,
  shift: forgetPositionals,
  wait: (call) => call.parse('-fn'),
  eval: (call) => evaluate(call, call.args.join(' ')),
  trap: (call) => call.shell.subshell(() => evaluate(call, parseOptions('* +', call.args).operands[0] ?? '')),
  alias: (call) => {
    for (const arg of call.args) call.shell.subshell(() => evaluate(call, arg.slice(arg.indexOf('=') + 1)))
  },
  'source .': (call) => {
    const [file = ''] = call.args
    call.refuseDownloaded(file === '/dev/stdin' ? call.stdin : file)
    call.checkProgram(file)
    if (/(?:^|\/)(?:activate|\.env(?:\.\w+)?|nvm\.sh|env)$/.test(file)) call.runner()
    else call.opaque()
  },
  'shopt setopt ulimit umask unalias hash disown fg bg': (call) => call.unproven(),
}
