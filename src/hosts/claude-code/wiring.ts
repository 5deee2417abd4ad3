import { packageFile } from '../../install.ts'
import { isRecord } from '../../json.ts'
import { quoted } from '../../shell-word.ts'
import type { Target, Wiring } from '../setup/host.ts'
import { removeValue, setValue, valueAt } from '../setup/json-file.ts'
import { addTo, json, takeFrom } from '../setup/syntax.ts'
import { EVENTS, HOST_TIMEOUT } from './events.ts'
import { TEST_RULE } from './marks.ts'
import { type Locations, MAKE_PLAIN, managedSettings, userSettings, userState, whyIgnored } from './settings.ts'

const PROGRAM = packageFile('dist/glovebox.cjs')
const ALLOWED = ['permissions', 'allow']

export const locationsOf = ({ userHome, env, cwd }: Target): Locations => ({
  userHome,
  configDir: env.CLAUDE_CONFIG_DIR || undefined,
  project: cwd,
})

const wordsOf = (entry: unknown): string => (isRecord(entry) ? [entry.command, entry.args].flat().join(' ') : '')

/** A hook or a status line of ours, wherever the package lay when it was written. */
export const isOurs = (entry: unknown): boolean => /glovebox\S*['"]? hook claude-code\b/.test(wordsOf(entry))

const listAt = (text: string, path: (string | number)[]): unknown[] => {
  const list = valueAt(text, path)
  return Array.isArray(list) ? list : []
}

/** One event's entry in `hooks`. With `onFailure`, a hook that is missing or crashes refuses the call. */
export const hookEntry = (event: string, command: string, args: string[]): object => ({
  ...(/Tool|Shell/.test(event) && { matcher: '*' }),
  hooks: [{ type: 'command', command, args, timeout: HOST_TIMEOUT, onFailure: 'block' }],
})

/** Where our hooks for an event are, last first, so that removing one does not move the others. */
const placesOf = (text: string, event: string): [group: number, hook: number][] =>
  listAt(text, ['hooks', event])
    .flatMap((_, group) =>
      listAt(text, ['hooks', event, group, 'hooks']).flatMap((hook, at): [number, number][] =>
        isOurs(hook) ? [[group, at]] : [],
      ),
    )
    .reverse()

function withoutHook(text: string, event: string, [group, at]: [number, number]): string {
  const path = ['hooks', event, group]
  return removeValue(text, listAt(text, [...path, 'hooks']).length === 1 ? path : [...path, 'hooks', at])
}

const withoutHooks = (text: string, event: string): string =>
  placesOf(text, event).reduce((rest, place) => withoutHook(rest, event, place), text)

function withHook(text: string, event: string, args: string[]): string {
  const entry = hookEntry(event, process.execPath, args)
  const [only, ...more] = placesOf(text, event)
  const isAlone = only && more.length === 0 && listAt(text, ['hooks', event, only[0], 'hooks']).length === 1
  if (isAlone) return setValue(text, ['hooks', event, only[0]], entry)
  const rest = withoutHooks(text, event)
  return setValue(rest, ['hooks', event, listAt(rest, ['hooks', event]).length], entry)
}

function settingsWiring(target: Target): Wiring {
  // Machine-wide settings serve every user, each with a home and a status line of their own.
  const args = [PROGRAM, 'hook', 'claude-code', ...(target.homeIsSet && !target.managed ? ['--home', target.home] : [])]
  const statusLine = [process.execPath, ...args, '--status'].map(quoted).join(' ')
  const file = target.managed ? managedSettings : userSettings(locationsOf(target))
  const ignored = whyIgnored(file)
  return {
    file,
    gaps: ignored ? [`${ignored} ${MAKE_PLAIN}`] : [],
    wire(text) {
      const withHooks = EVENTS.reduce((rest, event) => withHook(rest, event, args), text)
      const hooked = addTo(json, withHooks, ALLOWED, [TEST_RULE])
      const current = valueAt(hooked, ['statusLine'])
      if (target.managed || (current !== undefined && !isOurs(current))) return hooked
      return setValue(setValue(hooked, ['statusLine', 'type'], 'command'), ['statusLine', 'command'], statusLine)
    },
    unwire(text) {
      const unhooked = EVENTS.reduce(withoutHooks, text)
      // With no hook beside it, the rule is one that the user added for the plugin.
      const rest = unhooked === text ? text : takeFrom(json, unhooked, ALLOWED, [TEST_RULE])
      return isOurs(valueAt(rest, ['statusLine'])) ? removeValue(rest, ['statusLine']) : rest
    },
  }
}

/** `glovebox mcp` serves `web_fetch`, which sees a page's HTML where Claude Code's own fetch gives only a summary. */
function serverWiring(target: Target): Wiring {
  const path = ['mcpServers', 'glovebox']
  const env = target.homeIsSet ? { GLOVEBOX_HOME: target.home } : {}
  const server = { type: 'stdio', command: process.execPath, args: [PROGRAM, 'mcp'], env }
  const isOurServer = (text: string) => /glovebox\S* mcp$/.test(wordsOf(valueAt(text, path)))
  return {
    file: userState(locationsOf(target)),
    wire: (text) => (valueAt(text, path) === undefined || isOurServer(text) ? setValue(text, path, server) : text),
    unwire: (text) => (isOurServer(text) ? removeValue(text, path) : text),
  }
}

export const wiringsOf = (target: Target): Wiring[] => [
  settingsWiring(target),
  ...(target.managed ? [] : [serverWiring(target)]),
]
