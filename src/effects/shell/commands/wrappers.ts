import type { Call, Family, Handler } from '../call.ts'
import { isLiteral, LOOSE, UNKNOWN, words } from '../marks.ts'
import { type OptionList, parseOptions } from '../options.ts'

/** Runs the command that follows its options and `skip` operands of its own. */
const wraps =
  (list: OptionList, skip = 0): Handler =>
  (call) =>
    call.exec(call.parse(`+ ${list}`).operands.slice(skip))

/** The same, but it changes the terms on which the command runs, in ways that we do not follow. */
const alters =
  (list: OptionList, skip = 0): Handler =>
  (call) => {
    call.unproven()
    call.exec(call.environment(parseOptions(`* + ${list}`, call.args).operands.slice(skip)))
  }

/** Hands a shell the value of an option, or else its operands. */
const runsCode =
  (list: OptionList, ...codeOptions: string[]): Handler =>
  (call) => {
    const options = parseOptions(`* ${list}`, call.args)
    call.opaque()
    call.script(options.value(...codeOptions) ?? options.operands.join(' '))
  }

/** Loads an environment of its own, and runs the command that starts at this argument. */
export function runsFrom(call: Call, start: number): void {
  call.unproven()
  call.exec(call.args.slice(start))
}

export const runsAfterDashes: Handler = (call) =>
  call.args.includes('--') ? runsFrom(call, call.args.indexOf('--') + 1) : call.opaque()

function env(call: Call): void {
  const options = call.parse('+ -i0v --ignore-environment --null -uCS= --unset= --chdir= --split-string=')
  const operands = options.operands[0] === '-' ? options.operands.slice(1) : options.operands
  call.enter(options.value('-C', '--chdir'))
  // Without `PATH` or `HOME`, programs and their settings are looked for in other places.
  const clears = options.has('-i', '--ignore-environment') || operands !== options.operands
  for (const name of clears ? ['HOME'] : options.values('-u', '--unset')) {
    call.findings.assigned.add(name)
    call.unproven()
  }
  const line = options.value('-S', '--split-string')
  const argv = call.environment(operands)
  if (line !== undefined) {
    call.unproven()
    call.script([line, ...argv].join(' '))
  } else if (argv.length === 0) call.act('reveal')
  else call.exec(argv)
}

function command(call: Call): void {
  const options = call.parse('+ -pvV')
  if (options.has('-v', '-V')) call.prints = `${UNKNOWN}/${options.operands[0] ?? ''}`
  else call.failed = call.shell.run(options.operands).failed
}

function xargs(call: Call): void {
  const options = call.parse(`+ -0rtxo --null --no-run-if-empty --verbose -nLPsdEIJ= -il? --replace? --max-args=
    --max-procs= --max-lines? --delimiter= -a< --arg-file<`)
  const input = options.has('-a', '--arg-file') ? UNKNOWN : call.stdin
  const argv = options.operands.length > 0 ? options.operands : ['echo']
  const placeholder = options.value('-I', '-J', '-i', '--replace')
  const simple = isLiteral(input) && !/["'\\]/.test(input) && !options.has('-0', '--null', '-d', '--delimiter', '-E')
  const unknownItem = (isLiteral(input) ? UNKNOWN : input) + LOOSE
  if (placeholder !== undefined) {
    for (const item of simple ? input.split('\n') : [unknownItem]) {
      const fill = (word: string) => word.split(placeholder || '{}').join(item.trimStart())
      call.exec(argv.map(fill), UNKNOWN)
    }
    return
  }
  const items = simple ? words(input) : [unknownItem]
  // In batches, each item may come first or last.
  if (simple && options.has('-n', '-L', '-l', '-s', '--max-args', '--max-lines')) call.unproven()
  call.exec([...argv, ...items], UNKNOWN)
}

function sudo(call: Call): void {
  const options = parseOptions('* + -ugpCDhRrTtU= --user= --group= --prompt= --chdir= --host=', call.args)
  call.unproven()
  call.enter(options.value('-D', '--chdir'))
  const argv = call.environment(options.operands)
  if (options.has('-e', '--edit')) for (const file of argv) call.edit(file)
  else call.exec(argv.length > 0 ? argv : ['sh'])
}

function parallel(call: Call): void {
  const { operands } = parseOptions('* + -jnNIaS= --jobs=', call.args)
  const end = operands.findIndex((word) => word.startsWith(':::'))
  call.opaque()
  call.script(`${operands.slice(0, end < 0 ? undefined : end).join(' ')} ${UNKNOWN}`)
}

export const wrappers: Family = {
  env,
  'command builtin': command,
  exec: wraps(''),
  xargs,
  'sudo doas pkexec run0': sudo,
  parallel,
  'timeout gtimeout': wraps('-v --foreground --preserve-status --verbose -ks= --kill-after= --signal=', 1),
  time: wraps('-pvla --portability --verbose --append -f= --format= -o> --output>'),
  nice: wraps('-0123456789 -n= --adjustment='),
  ionice: wraps('-t -cn='),
  stdbuf: wraps('-ioe= --input= --output= --error='),
  'nohup setsid caffeinate chronic unbuffer noglob': wraps('-fwdims'),
  'taskset chrt chroot': alters('', 1),
  'busybox toybox unshare nsenter fakeroot firejail xvfb-run dbus-run-session rlwrap valgrind': alters('-t='),
  arch: (call) => call.args.length > 0 && alters('')(call),
  'strace ltrace': alters('-eopsu='),
  'proxychains torsocks cross-env': alters('-f='),
  'dotenv dotenvx env-cmd aws-vault infisical devbox': runsAfterDashes,
  'nix-shell': runsCode('--run= --command=', '--run', '--command'),
  sshpass: alters('-pfd='),
  flock: (call) => {
    const [, ...rest] = parseOptions('* + -wE= --timeout=', call.args).operands
    call.unproven()
    call.exec(rest[0] === '-c' ? ['sh', ...rest] : rest)
  },
  watch: runsCode('+ -n= --interval='),
  'su runuser script sg': runsCode('-c= --command=', '-c', '--command'),
  'concurrently hyperfine': (call) => {
    call.runner()
    for (const code of parseOptions('* -nmwrp= --warmup= --runs= --names=', call.args).operands) call.script(code)
  },
  // A running server starts the command, outside any sandbox and after this session.
  'tmux screen': (call) => {
    call.opaque()
    for (const arg of call.args) if (arg.includes(' ')) call.script(arg)
  },
}
