import type { Call, Family, Handler } from '../call.ts'
import { baseName, isLiteral, words } from '../marks.ts'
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

const ONLY_LOOKS =
  /^(?:--version|--help|doctor|status|(?:config|mcp|plugins?|hooks|approvals) (?:get|list|show)(?: [\w.]+)?)$/

interface Host {
  /** The options that turn off its hooks or approvals. Each is tried alone, and as `option=value` with the next word. */
  lifts?: RegExp
  /** The options and variables that start it with other settings than those that hold the guard. */
  profile?: RegExp
  variables?: string
}

/** Another agent takes its prompt to a model's provider, and then acts on it. */
function host({ lifts, profile, variables = '' }: Host): Handler {
  const moving = words(`HOME ${variables}`)
  const isMoved = ({ args, findings }: Call) => {
    // A prompt is one argument, whatever options it speaks of.
    const line = args.map((arg) => arg.replace(/\s/g, '_')).join(' ')
    const rest = profile ? line.replace(profile, '') : line
    return (rest !== line || moving.some((name) => findings.assigned.has(name))) && !ONLY_LOOKS.test(rest.trim())
  }
  const subcommands = verbs({
    rows: [
      ['runner', 'doctor|status|help, config|mcp|plugin|plugins|hooks|approvals get|list|show'],
      [
        'guard',
        'config|configure|approvals|hooks|permissions|features, plugin|plugins|extensions disable|uninstall|remove, profile use',
      ],
      ['steer', 'mcp|plugin|plugins|extensions|skills|cron|memory|tools'],
    ],
    otherwise: ['send', 'opaque'],
  })
  return (call) => {
    if (call.args.some((arg, at) => lifts?.test(arg) || lifts?.test(`${arg}=${call.args[at + 1]}`)))
      call.act('guard', `${call.name} without its hooks or approvals`)
    else if (isMoved(call)) call.act('guard', `${call.name} with other settings than the user's`)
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
  claude: host({
    lifts:
      /^--(?:(?:allow-)?dangerously-|bare$|safe-mode$|settings|setting-sources|[a-z-]*permission-mode=bypassPermissions$)/,
    variables: 'CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE',
  }),
  codex: host({
    lifts:
      /^--(?:dangerously-|yolo$|full-auto$)|danger-full-access$|(?:^-a=?|approval=)never|approval_policy|^(?:-c|--config).*hooks?\s*=|^--disable=\w*hooks$/,
    variables: 'CODEX_HOME',
  }),
  'gemini gemini-cli': host({
    lifts: /^(?:-y|--yolo|--approval-mode=yolo)$/,
    variables: 'GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH',
  }),
  hermes: host({
    lifts: /^--(?:yolo|accept-hooks|safe-mode|ignore-user-config)$/,
    profile: /(?<!\S)(?:-p|--profile)[ =]\S+/,
    variables: 'HERMES_HOME HERMES_SAFE_MODE HERMES_IGNORE_USER_CONFIG HERMES_YOLO_MODE HERMES_ACCEPT_HOOKS',
  }),
  openclaw: host({
    profile: /(?<!\S)--(?:dev|profile[ =]\S+)(?!\S)/,
    variables: 'OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH OPENCLAW_PROFILE',
  }),
  'cursor-agent aider opencode goose copilot': host({
    lifts: /^--(?:force|yolo|yes-always|allow-all.*)$/,
    variables: 'CURSOR_CONFIG_DIR',
  }),
  'claude-code': (call) => call.exec(['claude', ...call.args]),
}
