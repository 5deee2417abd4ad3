import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import { recordOf } from '../../json.ts'
import { checkFlags, configWiring, isOurServer, serverEntry } from '../assistant/wiring.ts'
import type { Target, Wiring } from '../setup/host.ts'
import { addRecorded, addTo, type Path, type Settings, settingsIn, takeFrom, takeRecorded } from '../setup/syntax.ts'
import { channelsOf, hermesHome, ownersOf, TOOLSETS } from './settings.ts'
import { yaml } from './yaml-file.ts'

export const ENABLED = ['plugins', 'enabled']
export const DISABLED = ['plugins', 'disabled']
export const TOOLSETS_OFF = ['agent', 'disabled_toolsets']
export const SERVER = ['mcp_servers', 'glovebox']
const TURNED_OFF = ['plugins', 'entries', 'glovebox', 'turned_off']
const QUIETED = ['plugins', 'entries', 'glovebox', 'quieted']
const UNSET = 'unset'

/** Each of these puts the model's words in a chat with no hook on the way, where a link is previewed. */
const UNCHECKED_OUTPUT = [
  'streaming',
  'interim_assistant_messages',
  'tool_progress',
  'thinking_progress',
  'show_reasoning',
]

export const pluginFolder = (home: string): string => join(home, 'plugins', 'glovebox')

/** The shim is copied rather than linked, so that it is still there to refuse calls if the package goes. */
export const shimFiles = (): [name: string, text: string][] =>
  ['plugin.yaml', '__init__.py', 'host.py'].map((name) => [
    name,
    readFileSync(packageFile(`plugins/hermes/${name}`), 'utf8'),
  ])

const pathOf = (setting: string): Path => ['display', 'platforms', ...setting.split('.')]

/** The settings, as `CHANNEL.KEY`, that do not yet turn such output off. */
export const uncheckedOn = (channels: string[], at: Settings): string[] =>
  channels
    .flatMap((channel) => UNCHECKED_OUTPUT.map((key) => `${channel}.${key}`))
    .filter((setting) => at(...pathOf(setting)) !== false && at(...pathOf(setting)) !== 'off')

/** Each value that is replaced is kept for `--undo`. */
const quieted = (text: string, channels: string[]): string =>
  uncheckedOn(channels, (...path) => yaml.valueAt(text, path)).reduce((rest, setting) => {
    const recorded = yaml.setValue(rest, [...QUIETED, setting], yaml.valueAt(rest, pathOf(setting)) ?? UNSET)
    return yaml.setValue(recorded, pathOf(setting), false)
  }, text)

function unwire(text: string): string {
  let rest = takeRecorded(yaml, takeFrom(yaml, text, ENABLED, ['glovebox']), TOOLSETS_OFF, TURNED_OFF)
  for (const [setting, before] of Object.entries(recordOf(yaml.valueAt(rest, QUIETED)))) {
    const path = pathOf(setting)
    if (yaml.valueAt(rest, path) !== false) continue
    rest = before === UNSET ? yaml.removeValue(rest, path) : yaml.setValue(rest, path, before)
  }
  rest = yaml.removeValue(rest, QUIETED)
  return isOurServer(yaml.valueAt(rest, SERVER)) ? yaml.removeValue(rest, SERVER) : rest
}

export function wiringsOf(target: Target): Wiring[] {
  checkFlags(target)
  const home = hermesHome(target)
  const file = join(home, 'config.yaml')
  if (!existsSync(file)) {
    if (target.undo) return []
    throw new GloveboxError('ERR_SETUP', `Hermes has no config at ${file}.`, { hint: 'Run `hermes setup` first.' })
  }
  const owner = target.owner ?? ownersOf(home)
  const channels = new Set([
    ...channelsOf(home, settingsIn(yaml, file)),
    ...owner.map((address) => address.split(':')[0] ?? ''),
  ])

  function wire(text: string): string {
    const enabled = takeFrom(yaml, addTo(yaml, text, ENABLED, ['glovebox']), DISABLED, ['glovebox'])
    const wired = quieted(enabled, [...channels])
    if (!target.sandboxed) return wired
    const off = addRecorded(yaml, wired, TOOLSETS_OFF, TURNED_OFF, Object.keys(TOOLSETS))
    return yaml.setValue(off, SERVER, serverEntry(target, 'hermes'))
  }

  const settings = { node: process.execPath, relay: packageFile('dist/hermes-relay.entry.js'), home: target.home }
  const plugin = [...shimFiles(), ['settings.json', `${JSON.stringify(settings, null, 2)}\n`] as const].map(
    ([name, text]): Wiring => ({
      file: join(pluginFolder(home), name),
      wire: () => text,
      unwire: () => '',
      isOurs: true,
    }),
  )
  const own = ['config.yaml', '.env', 'plugins'].map((name) => join(home, name))
  return [...plugin, { file, wire, unwire }, configWiring(target, owner, own)]
}
