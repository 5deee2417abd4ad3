import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import { stringsIn } from '../../json.ts'
import { checkFlags, configWiring, isOurServer, serverEntry } from '../assistant/wiring.ts'
import type { Target, Wiring } from '../setup/host.ts'
import { addRecorded, addTo, type Settings, takeFrom, takeRecorded } from '../setup/syntax.ts'
import { json5 } from './json5-file.ts'
import { configFile, NATIVE_TOOLS, ownersOf, settingsOf, stateFolder } from './settings.ts'

const PLUGIN = packageFile('plugins/openclaw')

export const ENTRY = ['plugins', 'entries', 'glovebox']
export const LOADED = ['plugins', 'load', 'paths']
export const SERVER = ['mcp', 'servers', 'glovebox']
const ALLOWED = ['plugins', 'allow']
const DENIED = ['tools', 'deny']
const TURNED_OFF = [...ENTRY, 'config', 'turnedOff']

const { valueAt, setValue, removeValue } = json5

/** Ours, wherever the package lay when it was written. */
export const isOurPlugin = (path: string): boolean => path === PLUGIN || /glovebox.plugins.openclaw$/.test(path)

const ourPaths = (text: string): string[] => stringsIn(valueAt(text, LOADED)).filter(isOurPlugin)

/** `at` has the settings of included files too. OpenClaw joins their lists to those that are written here. */
function withPlugin(text: string, { home }: Target, at: Settings): string {
  if (at('plugins', 'enabled') === false) {
    throw new GloveboxError('ERR_SETUP', 'It turns all plugins off. Remove "plugins.enabled" first.')
  }
  const stale = ourPaths(text).filter((path) => path !== PLUGIN)
  let wired = takeFrom(json5, addTo(json5, text, LOADED, [PLUGIN]), LOADED, stale)
  wired = takeFrom(json5, wired, ['plugins', 'deny'], ['glovebox'])
  // An empty list allows every plugin, and one with ours alone would turn the others off.
  if (stringsIn(at(...ALLOWED)).length > 0) wired = addTo(json5, wired, ALLOWED, ['glovebox'])
  const values: [string[], unknown][] = [
    [['enabled'], true],
    [['hooks'], { allowConversationAccess: true }],
    [['config', 'node'], process.execPath],
    [['config', 'relay'], packageFile('dist/openclaw-relay.entry.js')],
    [['config', 'home'], home],
  ]
  return values.reduce((rest, [path, value]) => setValue(rest, [...ENTRY, ...path], value), wired)
}

const withSandbox = (text: string, target: Target): string =>
  setValue(addRecorded(json5, text, DENIED, TURNED_OFF, NATIVE_TOOLS), SERVER, serverEntry(target, 'openclaw'))

function unwire(text: string, at: Settings): string {
  let rest = takeRecorded(json5, text, DENIED, TURNED_OFF)
  if (isOurServer(valueAt(rest, SERVER))) rest = removeValue(rest, SERVER)
  // With ours as its last entry, taking it out would allow every plugin.
  if (stringsIn(at(...ALLOWED)).length > 1) rest = takeFrom(json5, rest, ALLOWED, ['glovebox'])
  return removeValue(takeFrom(json5, rest, LOADED, ourPaths(rest)), ENTRY)
}

export function wiringsOf(target: Target): Wiring[] {
  checkFlags(target)
  const file = configFile(target)
  if (!existsSync(file)) {
    if (target.undo) return []
    throw new GloveboxError('ERR_SETUP', `OpenClaw has no config at ${file}.`, {
      hint: 'Run `openclaw onboard` first.',
    })
  }
  const { at, files } = settingsOf(target)
  const wire = (text: string) =>
    target.sandboxed ? withSandbox(withPlugin(text, target, at), target) : withPlugin(text, target, at)
  const own = ['.env', 'exec-approvals.json', 'extensions'].map((name) => join(stateFolder(target), name))
  return [
    { file, wire, unwire: (text) => unwire(text, at) },
    configWiring(target, target.owner ?? ownersOf(at), [...files, ...own]),
  ]
}
