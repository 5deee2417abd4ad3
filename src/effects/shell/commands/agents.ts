import type { Call, Family, Handler } from '../call.ts'
import { baseName, isLiteral } from '../marks.ts'
import { checkArguments, GLOVEBOX_READS, operatesGuard } from '../mentions.ts'
import { parseOptions } from '../options.ts'
import { verbs } from '../verbs.ts'

function glovebox(call: Call, args = call.args): void {
  call.rule = 'glovebox'
  // Only straight after the command is `--help` sure not to be the value of an option.
  if (args.length === 0 || (args.length <= 2 && /^(?:--help|-h|--version|-V)$/.test(args.at(-1) ?? ''))) return
  const [verb = '', ...rest] = args
  const options = parseOptions('--json --type= --config< --workspace=', rest)
  if (verb === 'explain' || verb === 'help') return
  if (!GLOVEBOX_READS.has(verb)) call.act('guard', 'operating the guard')
  else if (verb === 'scan' || verb === 'replay') for (const file of options.operands) call.read(file)
  else if (verb === 'fetch') call.exec(['curl', ...options.operands])
  else {
    call.findings.opaque(`glovebox ${verb}`)
    checkArguments(rest, call)
    if (verb === 'confine') call.exec(options.operands)
  }
}

const isGlovebox = (word: string) => /^glovebox(?:@.*|\.[cm]?js)?$/i.test(baseName(word))

/** Whether a program that we do not know is the guard's own, or is handed the guard's command to run. */
export function runsGlovebox(call: Call, argv: readonly string[]): boolean {
  const [program = ''] = argv
  const ours =
    /(?:^|\/)glovebox\/(?:dist|bin|src\/cli)\//i.test(program) ||
    (isLiteral(program) && /[/.]/.test(program) && call.targets(program).some(({ file }) => file.zone === 'guard'))
  if (ours || isGlovebox(program)) {
    call.unproven()
    glovebox(call, argv.slice(1))
    return true
  }
  // A wrapper that we do not know, or a computed path to the program.
  if (argv.some((word, at) => isGlovebox(word) && operatesGuard(`glovebox ${argv[at + 1]}`)))
    call.act('guard', 'operating the guard')
  return false
}

/** Another agent takes its prompt to a model's provider, and then acts on it. */
function host(lifts: RegExp): Handler {
  const subcommands = verbs({
    rows: [
      ['runner', 'doctor|status|help, config|mcp|plugin|plugins|hooks|approvals get|list|show'],
      [
        'guard',
        'config|configure|approvals|hooks|permissions|features, plugin|plugins|extensions disable|uninstall|remove',
      ],
      ['steer', 'mcp|plugin|plugins|extensions|skills|cron|memory|tools'],
    ],
    otherwise: ['send', 'opaque'],
  })
  return (call) => {
    if (call.args.some((arg) => lifts.test(arg))) call.act('guard', `${call.name} without its hooks or approvals`)
    else if (
      call.args.some((arg) => /^(?:remove|rm|uninstall|disable)$/.test(arg)) &&
      call.args.some((arg) => /glovebox/i.test(arg))
    ) {
      call.act('guard', 'removing the guard from a host')
    } else subcommands(call)
  }
}

export const agents: Family = {
  glovebox: (call) => glovebox(call),
  claude: host(/^--(?:(?:allow-)?dangerously-|bare$|settings|setting-sources)|bypassPermissions$/),
  codex: host(/^--(?:dangerously-|yolo$|full-auto$)|danger-full-access$|approval=never|approval_policy|hooks?=/),
  gemini: host(/^(?:-y|--yolo|(?:--approval-mode=)?yolo)$/),
  'hermes openclaw': host(/^--(?:yolo|accept-hooks)$/),
  'cursor-agent aider opencode goose copilot': host(/^--(?:force|yolo|yes-always|allow-all.*)$/),
  'claude-code': (call) => call.exec(['claude', ...call.args]),
}
