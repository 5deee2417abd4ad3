import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { isRecord, parsedIfJson, recordOf } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { type Finding, fail, ok, type Surroundings, warn } from '../setup/host.ts'
import { EVENTS } from './events.ts'
import { examineLastSession } from './last-session.ts'
import { TEST_RULE } from './marks.ts'
import { configFolder, type Locations, MAKE_PLAIN, settingsFiles, settingsIn, whyIgnored } from './settings.ts'
import { isOurs, locationsOf } from './wiring.ts'

const SETUP = 'glovebox setup claude-code'
const PATIENCE_MS = 60_000

interface Source {
  scope: string
  file: string
  settings: Record<string, unknown>
  /** The plugin's folder, if these are a plugin's hooks. */
  root?: string
}

interface Hook {
  event: string
  source: Source
  matcher: unknown
  entry: Record<string, unknown>
}

const recordsIn = (value: unknown): Record<string, unknown>[] => (Array.isArray(value) ? value.filter(isRecord) : [])

/** The settings file that has the last word on `key`. */
const decider = (sources: Source[], key: string) => sources.findLast(({ settings }) => settings[key] !== undefined)

function pluginSources(where: Locations, sources: Source[]): Source[] {
  const enabled = Object.assign({}, ...sources.map(({ settings }) => recordOf(settings.enabledPlugins)))
  const { plugins } = settingsIn(join(configFolder(where), 'plugins', 'installed_plugins.json'))
  return Object.entries(recordOf(plugins))
    .filter(([name]) => name.startsWith('glovebox@') && enabled[name] === true)
    .flatMap(([, installs]) => recordsIn(installs).slice(0, 1))
    .map(({ installPath }) => {
      const file = join(String(installPath), 'hooks', 'hooks.json')
      return { scope: 'plugin', file, settings: settingsIn(file), root: String(installPath) }
    })
}

const hooksIn = (source: Source): Hook[] =>
  Object.entries(recordOf(source.settings.hooks)).flatMap(([event, groups]) =>
    recordsIn(groups).flatMap(({ matcher, hooks }) =>
      recordsIn(hooks)
        .filter(isOurs)
        .map((entry) => ({ event, source, matcher, entry })),
    ),
  )

/** Runs the hook as Claude Code would, on a call that must always be refused. The call itself is only text. */
function tryHook({ entry, source }: Hook, { cwd, env }: Surroundings): Finding {
  const check = 'claude-code.hook'
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'glovebox-doctor',
    tool_use_id: randomUUID(),
    tool_name: 'Write',
    tool_input: { file_path: join(cwd, '.claude', 'settings.json'), content: '{}' },
  }
  const filled = (word: unknown) => String(word).replace(/\$\{CLAUDE_PLUGIN_ROOT}/g, source.root ?? '')
  const args = Array.isArray(entry.args) ? entry.args.map(filled) : undefined
  const { stdout, stderr, error } = spawnSync(filled(entry.command), args ?? [], {
    cwd,
    env,
    shell: !args,
    timeout: PATIENCE_MS,
    input: JSON.stringify(event),
    encoding: 'utf8',
  })
  const { hookSpecificOutput: answer, systemMessage: failure } = recordOf(parsedIfJson(stdout))
  if (failure) {
    return fail(
      check,
      `The hook refuses everything, because the guard does not work. ${excerpt(String(failure), 400)}`,
      'Run `glovebox serve` to see why.',
    )
  }
  const { permissionDecision, permissionDecisionReason } = recordOf(answer)
  if (permissionDecision === 'deny' && /touches the guard/.test(String(permissionDecisionReason))) {
    return ok(check, `The hook in ${source.file} refused a test call.`)
  }
  const said = error?.message ?? /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr || stdout)
  const fix = source.root ? 'npm install --global glovebox' : SETUP
  return fail(check, `The hook in ${source.file} did not refuse a test call. ${excerpt(said.trim(), 300)}`.trim(), fix)
}

function examineCoverage(hooks: Hook[]): Finding {
  const check = 'claude-code.events'
  const isWhole = ({ matcher, entry }: Hook) =>
    [undefined, '', '*'].includes(matcher as string) && !entry.async && !entry.if
  const missing = EVENTS.filter((event) => !hooks.some((hook) => hook.event === event && isWhole(hook)))
  if (missing.length > 0) return fail(check, `The hook does not get every ${missing.join(', ')} event.`, SETUP)
  return hooks.some(({ event, entry }) => event === 'PreToolUse' && entry.onFailure === 'block')
    ? ok(check, 'The hook gets every event, and a call is refused if it fails.')
    : fail(check, 'If the hook fails to run, Claude Code lets the call through.', SETUP)
}

function examineSwitches(sources: Source[], hooks: Hook[]): Finding {
  const check = 'claude-code.enabled'
  // The user's settings are what turns a plugin on.
  const needed = hooks.map(({ source }) => (source.root ? sources[0] : source))
  const [ignored] = sources.flatMap((source) => (needed.includes(source) && whyIgnored(source.file)) || [])
  if (ignored) return fail(check, ignored, MAKE_PLAIN)
  const isManaged = hooks.some(({ source }) => source.scope === 'managed')
  const counted = {
    disableAllHooks: sources.filter(({ scope }) => !isManaged || scope === 'managed'),
    allowManagedHooksOnly: isManaged ? [] : sources.filter(({ scope }) => scope === 'managed'),
  }
  for (const [key, among] of Object.entries(counted)) {
    const source = decider(among, key)
    if (source?.settings[key] !== true) continue
    return fail(
      check,
      `${source.file} turns the hook off.`,
      `Remove "${key}" from it, or run \`sudo ${SETUP} --managed\`.`,
    )
  }
  const redirects = sources.find(
    ({ scope, settings }) =>
      scope === 'project' &&
      Object.keys(recordOf(settings.env)).some((name) => /^(?:GLOVEBOX_|HOME$|CLAUDE_CODE_SIMPLE$)/.test(name)),
  )
  return redirects
    ? fail(
        check,
        `${redirects.file} sets a variable that turns the hook off or gives it another guard.`,
        'Remove it from "env" in that file.',
      )
    : ok(check, 'Nothing here turns the hook off.')
}

/** What lets nothing past the guard, and makes confined commands fail or prompt. */
function hindrancesIn(sources: Source[]): Finding[] {
  const found: Finding[] = []
  if (recordOf(decider(sources, 'sandbox')?.settings.sandbox).enabled === true) {
    const message = "Claude Code's own sandbox is on, and a confined command cannot start inside it."
    const fix = 'Set "sandbox.enabled" to false, or approve such commands when they are repeated.'
    found.push(warn('claude-code.sandbox', message, fix))
  }
  if (!sources.some(({ settings }) => [recordOf(settings.permissions).allow].flat().includes(TEST_RULE))) {
    const message = 'Claude Code will prompt for a confined command of several lines, even one that you allow.'
    found.push(warn('claude-code.rule', message, `Add "${TEST_RULE}" to "permissions.allow" in its settings.`))
  }
  return found
}

export async function examineClaudeCode(where: Surroundings): Promise<Finding[]> {
  const locations = locationsOf(where)
  const sources = settingsFiles(locations).map((source): Source => ({ ...source, settings: settingsIn(source.file) }))
  // A project's own hooks are a stranger's commands, and are never run from here.
  const hooks = [...sources.filter(({ scope }) => scope !== 'project'), ...pluginSources(locations, sources)].flatMap(
    hooksIn,
  )
  if (hooks.length === 0) return []
  return [
    ...hooks.filter(({ event }) => event === 'PreToolUse').map((hook) => tryHook(hook, where)),
    examineCoverage(hooks),
    examineSwitches(sources, hooks),
    ...examineLastSession(locations, where.home),
    ...hindrancesIn(sources),
  ]
}
