import type { CallEffects } from '../effects/call.ts'
import { isAmbiguous, webUrl } from '../effects/hosts.ts'
import type { Scope } from './verdict.ts'
import { isSameName } from './words.ts'

const origin = (url: string): string => (isAmbiguous(url) ? url : (webUrl(url)?.origin ?? url))

function destinationsOf({ label, acts, args }: CallEffects): string[] | undefined {
  // An argument that the label does not know could be one more destination.
  const known = args.unknown.length === 0
  if (label?.runs && (label.effect === 'read' || label.effect === 'edit')) return args.command
  switch (label?.effect) {
    case 'shell':
      return known ? args.command : undefined
    case 'edit':
    case 'read':
    case 'fetch':
      return acts.flatMap((act) =>
        act.kind === 'fetch' ? [origin(act.url)] : act.kind === 'edit' ? [act.file.path] : [],
      )
    case 'message':
      return known && args.destination.length > 0 ? args.destination : undefined
    case 'send': {
      // A click in a browser never shows where it goes, so a yes for the task covers the tool, with these files.
      const namesNone = label.args !== undefined && !Object.values(label.args).includes('destination')
      const files = acts.flatMap((act) => ('file' in act ? act.file.path : []))
      if (known && namesNone) return files
      return known && args.destination.length > 0 ? args.destination : undefined
    }
    case 'grant':
      return known && args.destination.length > 0 ? [...args.destination, ...args.item] : undefined
    case 'write':
      return known ? [...args.destination, ...args.item] : undefined
    default:
      return undefined
  }
}

/** What a `task` answer to this call would cover, if the call has such a scope. */
export function scopeOf(call: CallEffects): Scope | undefined {
  const destinations = destinationsOf(call)
  const { tool, server, label, cwd, args } = call
  const links = args.command.length > 0 ? call.links : undefined
  const folder = label?.effect === 'shell' ? [cwd, ...args.path].join('\n') : undefined
  return destinations && { tool, server, destinations: [...new Set(destinations)], folder, links }
}

/** In a standing grant for a `write`, stands for any item, as for labelling mail. Never for a recipient. */
const ANY_ITEM = '*'

/** Whether an approved scope covers this call. Commands, paths and ids match exactly; recipients ignore case. */
export function covers(approved: Scope, call: CallEffects, standing = false): boolean {
  const wanted = scopeOf(call)
  const sameServer = approved.server === call.server || (standing && approved.server === undefined)
  if (!wanted || approved.tool !== call.tool || !sameServer) return false
  if (approved.folder !== wanted.folder) return false
  if (approved.links !== undefined && approved.links !== wanted.links) return false
  const { effect } = call.label ?? {}
  return wanted.destinations.every((destination) => {
    if (approved.destinations.includes(destination)) return true
    if (effect === 'fetch') return standing && approved.destinations.some((entry) => origin(entry) === destination)
    if (!call.args.destination.includes(destination)) {
      return standing && effect === 'write' && approved.destinations.includes(ANY_ITEM)
    }
    return effect !== 'send' && approved.destinations.some((entry) => isSameName(entry, destination))
  })
}
