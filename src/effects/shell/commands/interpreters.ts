import type { Call, Family, Handler } from '../call.ts'
import { PIPE } from '../expand.ts'
import { hostsIn } from '../hosts.ts'
import { words } from '../marks.ts'
import { type OptionList, type Options, parseOptions } from '../options.ts'
import { runsGlovebox } from './agents.ts'

export const INTERACTIVE_SHELL = 'interactive shell'

const fromStdin = (script: string | undefined) => script === undefined || script === '-' || script === '/dev/stdin'

const asksVersion = ({ args }: Call) => args.length === 1 && /^(?:--version|-v|-V)$/.test(args[0] ?? '')

function shell(call: Call): void {
  const options = parseOptions('+ -cseuxvn -o= --noprofile --norc --version', call.args)
  const [first, ...rest] = options.operands
  if (options.has('--version') && call.args.length === 1) return
  const modes = options.values('-o').some((mode) => !/^(?:pipefail|errexit|nounset|xtrace)$/.test(mode))
  // Other shells have syntax of their own, which a bash parser would misread.
  if (options.unlisted || options.computed || modes || !/^(?:ba|da)?sh$/.test(call.name)) call.unproven()
  if (options.has('-c')) call.script(first ?? '', rest)
  else if (options.has('-s') || fromStdin(first)) {
    // The commands share their input with the shell, so one can swallow the start of the next.
    call.unproven()
    call.script(call.stdin)
    if (options.has('-i')) call.findings.unproven(INTERACTIVE_SHELL)
    const hasSocket = call.findings.acts.some(({ kind, rule }) => kind === 'send' && rule === 'redirection')
    if (hasSocket) call.act('critical', 'a shell for a remote party')
  } else runFile(call, options.operands)
}

function runFile(call: Call, argv: readonly string[]): void {
  if (argv[0]?.startsWith(PIPE)) call.refuseDownloaded(argv[0])
  else call.checkProgram(argv[0] ?? '')
  if (/(?:^|\/)(?:manage\.py|artisan)$/.test(argv[0] ?? '')) call.exec([`./${argv[0]}`, ...argv.slice(1)])
  else if (argv[0]?.includes('@anthropic-ai/claude-code/')) call.exec(['./claude', ...argv.slice(1)])
  else if (!runsGlovebox(call, argv)) call.opaque()
}

interface Language {
  options: OptionList
  /** The options whose value is a program. */
  inline: string
  /** Returns true if it has dealt with the call. */
  special?: (call: Call, options: Options) => boolean
}

const language =
  ({ options: list, inline, special }: Language): Handler =>
  (call) => {
    if (asksVersion(call)) return
    const options = parseOptions(`* + ${list}`, call.args)
    const programs = options.values(...words(inline))
    if (special?.(call, options)) return
    if (programs.length > 0) call.interpret(programs.join('\n'))
    else if (fromStdin(options.operands[0])) call.interpret(call.stdin)
    else runFile(call, options.operands)
  }

/** `python -m pip` is `pip`, except that a file in the current folder can stand in for the module. */
function pythonModule(call: Call): boolean {
  const at = call.args.findIndex((arg) => !/^-[uBIsSEOq]+$/.test(arg))
  const [flag = '', ...after] = call.args.slice(at)
  if (!flag.startsWith('-m')) return false
  call.unproven()
  call.exec(flag === '-m' ? after : [flag.slice(2), ...after])
  return true
}

/** `perl -pi -e …` edits its operands. */
function inPlace(call: Call, options: Options): boolean {
  if (options.has('-i')) for (const file of options.operands) call.edit(file)
  return false
}

function nodeRunner(call: Call, options: Options): boolean {
  const runs = options.has('--test', '--run', '--check', '-c')
  if (runs) call.runner()
  return runs
}

function deno(call: Call): void {
  const [verb = '', ...rest] = parseOptions('*', call.args).operands
  if (asksVersion(call)) return
  const hosts = hostsIn(call.args)
  if (hosts.length > 0 || /^(?:publish|add|deploy)$/.test(verb)) call.contact(hosts)
  if (/^(?:test|check|lint|fmt|task|bench|compile)$/.test(verb)) call.runner()
  else if (verb === 'eval') call.interpret(rest.join('\n'))
  else if (verb === 'run' && fromStdin(rest[0])) call.interpret(call.stdin)
  else runFile(call, verb === 'run' ? rest : [verb, ...rest])
}

export const interpreters: Family = {
  'sh bash dash zsh ksh mksh ash fish csh tcsh': shell,
  'python python3 pypy py': language({ options: '-cmWX=', inline: '-c', special: pythonModule }),
  'node nodejs tsx ts-node': language({
    options: '-er= --eval= --print= --require= --import= --loader= --env-file= --run=',
    inline: '-e --eval --print',
    special: (call, options) => {
      if (!options.has('-p') || options.has('-e')) return nodeRunner(call, options)
      call.interpret(options.operands[0] ?? call.stdin)
      return true
    },
  }),
  perl: language({ options: '-eEI= -iMmF?', inline: '-e -E', special: inPlace }),
  ruby: language({ options: '-erI= -iF?', inline: '-e', special: inPlace }),
  php: language({ options: '-rdS=', inline: '-r' }),
  'lua luajit Rscript R julia osascript groovy elixir': language({ options: '-e=', inline: '-e' }),
  'pwsh powershell expect tclsh': (call) => call.interpret([...call.args, call.stdin].join('\n')),
  deno,
}
