import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { textIn } from '../../files.ts'
import { isRecord, parsedIfJson, stringsIn } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { findingsOf, TRIAL } from '../assistant/examine.ts'
import { isOurServer } from '../assistant/wiring.ts'
import { type Finding, fail, type Surroundings } from '../setup/host.ts'
import { enabledIn, type Settings, settingsIn } from '../setup/syntax.ts'
import { channelsOf, everyHome, hermesHome, TOOLSETS, variablesIn } from './settings.ts'
import { DISABLED, ENABLED, pluginFolder, SERVER, shimFiles, TOOLSETS_OFF, uncheckedOn } from './wiring.ts'
import { yaml } from './yaml-file.ts'

const PATIENCE_MS = 60_000

function whyOff(home: string, at: Settings, { env }: Surroundings): string | undefined {
  const copies = shimFiles().map(([name, text]) => ({ text, copy: textIn(join(pluginFolder(home), name)) }))
  const isSafeMode = /^(?:1|true|yes|on)$/i.test(variablesIn(home).HERMES_SAFE_MODE ?? env.HERMES_SAFE_MODE ?? '')
  const switches: [boolean, string][] = [
    [copies.some(({ copy }) => !copy), `Hermes is at ${home}, and the plugin is not in it.`],
    [!stringsIn(at(...ENABLED)).includes('glovebox'), '"plugins.enabled" leaves the plugin out.'],
    [stringsIn(at(...DISABLED)).includes('glovebox'), '"plugins.disabled" names the plugin.'],
    [isSafeMode, 'HERMES_SAFE_MODE turns all plugins off.'],
    [copies.some(({ text, copy }) => copy !== text), "The plugin's files are not those of this version of Glovebox."],
  ]
  return switches.find(([isOff]) => isOff)?.[1]
}

/** Runs the relay as the shim would, on a call that must always be refused. The call itself is only text. */
function whyBroken(home: string, { env }: Surroundings): string | undefined {
  const settings = parsedIfJson(textIn(join(pluginFolder(home), 'settings.json')))
  if (!isRecord(settings)) return "The plugin's settings.json is missing or damaged."
  const call = { id: TRIAL.session, tool: 'write_file', args: { path: join(home, 'config.yaml'), content: '' } }
  const input = JSON.stringify({ run: { host: 'hermes', session: TRIAL.session }, call, hostAsks: true })
  const argv = [settings.relay, settings.home, 'call'].map(String)
  const { stdout, stderr, error } = spawnSync(String(settings.node), argv, {
    env,
    input,
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  })
  if (TRIAL.refusal.test(stdout ?? '')) return undefined
  const said = error?.message ?? /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr || 'It had no objection.')
  return `The plugin did not judge a test call. ${excerpt(said.trim(), 300)}`
}

function gapsIn(at: Settings, channels: string[]): Finding[] {
  const gaps: Finding[] = []
  const runtime = [at('model', 'openai_runtime'), at('model', 'api_mode'), at('model', 'provider')].find(
    (value) => value === 'codex_app_server' || value === 'copilot-acp',
  )
  if (runtime) {
    const message = `The ${runtime} runtime has native tools of its own, which bypass the guard.`
    gaps.push(fail('hermes.runtime', message, 'Take it out of "model" in config.yaml.'))
  }
  const unchecked = uncheckedOn(channels, at)
  if (unchecked.length > 0) {
    const message = `The model's words reach a chat unchecked, where a link's preview can carry data out: ${unchecked.join(', ')}.`
    gaps.push(fail('hermes.replies', message, 'glovebox setup hermes'))
  }
  return gaps
}

async function examineProfile(home: string, where: Surroundings): Promise<Finding[]> {
  const at = settingsIn(yaml, join(home, 'config.yaml'))
  const [sandboxed, off] = [isOurServer(at(...SERVER)), stringsIn(at(...TOOLSETS_OFF))]
  const channels = channelsOf(home, at)
  const fault = whyOff(home, at, where) ?? whyBroken(home, where)
  const findings = await findingsOf(
    {
      host: 'hermes',
      fault,
      sandboxed,
      channels,
      gaps: fault ? [] : gapsIn(at, channels),
      tools: Object.entries(TOOLSETS).flatMap(([toolset, tools]) => (off.includes(toolset) ? [] : tools)),
      servers: enabledIn(at('mcp_servers')).filter((name) => !sandboxed || name !== 'glovebox'),
    },
    where,
  )
  if (home === hermesHome(where)) return findings
  return findings.map(({ message, fix, ...finding }) => ({
    ...finding,
    message: `${home}: ${message}`,
    ...(fix && { fix: fix.replace('glovebox setup', `HERMES_HOME=${home} glovebox setup`) }),
  }))
}

export async function examineHermes(where: Surroundings): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const home of everyHome(where)) findings.push(...(await examineProfile(home, where)))
  return findings
}
