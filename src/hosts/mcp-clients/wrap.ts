import type { JSONPath } from 'jsonc-parser'
import { packageFile } from '../../install.ts'
import { recordOf } from '../../json.ts'
import { dropItems, prependItems, removeValue, renameKey, setValue, valueAt } from '../setup/json-file.ts'
import { type Entry, listOf, wordsOf } from './entry.ts'

/*
 * A wrapped entry holds all that is needed to unwrap it, so undoing keeps whatever the user has changed in it since.
 *
 *   node glovebox.cjs mcp --name NAME --agent AGENT -- COMMAND…
 *   node glovebox.cjs mcp --name NAME --agent AGENT --url-env VARIABLE --header-env HEADER=VARIABLE…
 *
 * A URL or a header may hold a secret, and every user of a machine can read a command line. So both go into `env`,
 * where each client fills in its variables just as it did before.
 */

const PROGRAM = packageFile('dist/glovebox.cjs')
const HOME = 'GLOVEBOX_HOME'
const URL_VARIABLE = 'GLOVEBOX_MCP_URL'
/** The entry's former `type`, where that was not plain `http`. */
const TYPE_VARIABLE = 'GLOVEBOX_MCP_TYPE'
/** How many arguments come before `--` or `--url-env`. */
const OWN_WORDS = 6

interface Gateway {
  name: string
  agent: string
  home: string
}

/** Whether the entry has the form above, wherever Node and the package lay when it was written. */
export function isWrapped(entry: Entry): boolean {
  const [, program = '', verb, name, , agent, , next = ''] = wordsOf(entry)
  return (
    program.endsWith('glovebox.cjs') && /^mcp --name --agent --(?:url-env)?$/.test(`${verb} ${name} ${agent} ${next}`)
  )
}

const under =
  ({ path }: Entry) =>
  (...keys: JSONPath): JSONPath => [...path, ...keys]

/** Moves values from one of an entry's objects to another. If that is all of them, only keys change, and comments stay. */
function move(text: string, entry: Entry, [from, to]: [string, string], keys: string[][]): string {
  const at = under(entry)
  if (keys.length === 0) return text
  const source = recordOf(valueAt(text, at(from)))
  if (valueAt(text, at(to)) === undefined && Object.keys(source).length === keys.length) {
    return keys.reduce((rest, [old = '', key = '']) => renameKey(rest, at(to, old), key), renameKey(text, at(from), to))
  }
  return keys.reduce(
    (rest, [old = '', key = '']) => removeValue(setValue(rest, at(to, key), source[old]), at(from, old)),
    text,
  )
}

function wrapRemote(given: string, entry: Entry, own: string[]): string {
  const at = under(entry)
  const { url, type, headers } = entry.fields
  const moved = Object.keys(recordOf(headers)).map((name, index) => [name, `GLOVEBOX_MCP_HEADER_${index + 1}`])
  let text = removeValue(move(renameKey(given, at('url'), 'command'), entry, ['headers', 'env'], moved), at('headers'))
  text = setValue(text, at('env', URL_VARIABLE), url)
  if (type !== undefined) text = setValue(text, at('type'), 'stdio')
  if (type !== undefined && type !== 'http') text = setValue(text, at('env', TYPE_VARIABLE), type)
  const options = moved.flatMap((pair) => ['--header-env', pair.join('=')])
  return setValue(text, at('args'), [...own, '--url-env', URL_VARIABLE, ...options])
}

/** Puts a gateway in front of the entry. One that has it already is pointed at this Node, package and home. */
export function wrap(original: string, entry: Entry, { name, agent, home }: Gateway): string {
  const at = under(entry)
  const nulls = ['command', 'args', 'env'].map((key) => at(key)).filter((path) => valueAt(original, path) === null)
  const given = nulls.reduce(removeValue, original)
  const { command } = entry.fields
  const own = [PROGRAM, 'mcp', '--name', name, '--agent', agent]
  let text: string
  if (isWrapped(entry)) text = setValue(given, at('args', 0), PROGRAM)
  else if (command) text = prependItems(given, at('args'), [...own, '--', command])
  else text = wrapRemote(given, entry, own)
  // The home is always given, since the entry's own `env` may set HOME.
  return setValue(setValue(text, at('command'), process.execPath), at('env', HOME), home)
}

function unwrapRemote(given: string, entry: Entry, options: string[]): string {
  const at = under(entry)
  const env = recordOf(entry.fields.env)
  const moved = options.flatMap((word, index) =>
    options[index - 1] === '--header-env' ? [word.split('=').reverse()] : [],
  )
  let text = setValue(renameKey(given, at('command'), 'url'), at('url'), env[URL_VARIABLE] ?? '')
  if (entry.fields.type !== undefined) text = setValue(text, at('type'), env[TYPE_VARIABLE] ?? 'http')
  text = [at('args'), at('env', TYPE_VARIABLE), at('env', URL_VARIABLE)].reduce(removeValue, text)
  const present = moved.filter(([variable = '']) => variable in env)
  return move(text, entry, ['env', 'headers'], present)
}

export function unwrap(given: string, entry: Entry): string {
  const at = under(entry)
  const rest = listOf(entry.fields.args).slice(OWN_WORDS).map(String)
  const text = removeValue(given, at('env', HOME))
  if (rest[0] !== '--') return unwrapRemote(text, entry, rest)
  return dropItems(setValue(text, at('command'), rest[1] ?? ''), at('args'), OWN_WORDS + 2)
}
