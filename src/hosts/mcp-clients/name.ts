import { serverLabels } from '../../effects/labels/servers.ts'
import { OWN_SERVER, serverName } from '../mcp/server-name.ts'
import { type Entry, serverWords } from './entry.ts'

/** The name that a gateway would give the server by itself: its package, image, script or host. */
const usualName = (entry: Entry): string =>
  URL.parse(String(entry.fields.url))?.host ?? serverName(serverWords(entry), '/')

/**
 * The `--name` for an entry: the user's own word. Built-in labels go by the name, though, so a well-known server under
 * another word takes its usual name, unless a second entry has a claim to that and would share its pins.
 */
export function nameFor(entry: Entry, all: Entry[], keepsName: boolean): string {
  const { name } = entry
  if (['', OWN_SERVER].includes(name.toLowerCase())) return `${name}-server`
  const usual = usualName(entry)
  const isSole = all.filter((other) => [other.name, usualName(other)].includes(usual)).length === 1
  return !keepsName && isSole && !serverLabels(name) && serverLabels(usual) ? usual : name
}
