import { dirname } from 'node:path/posix'
import { fills } from '../effects/acts.ts'
import type { CallEffects } from '../effects/call.ts'
import { peek, resolvePath } from '../effects/path-resolve.ts'
import { isInside, realFolder } from '../effects/paths.ts'
import type { Situation } from '../policy/situation.ts'
import type { SessionState } from '../policy/state.ts'

/** The folders that are made along with a file. If `cwd` is missing too, the call was recorded on another disk. */
function missingAbove(path: string, cwd: string): string[] {
  const missing: string[] = []
  for (let folder = dirname(path); isInside(folder, cwd); folder = dirname(folder)) {
    if (peek(folder)) return missing
    missing.push(folder)
  }
  return []
}

/**
 * The files that are the session's own after this call: it made them where nothing was, as far as the disk and
 * its own past both tell, and has moved nothing into them. Otherwise `mv src tmp; rm -r tmp` would be a free delete.
 */
function createdBy({ acts, label, cwd }: CallEffects, { made, memory }: SessionState): string[] {
  const edits = acts.filter((act) => act.kind === 'edit')
  const filled = label?.effect === 'shell' ? edits.filter(fills) : []
  const isNew = (path: string) => !memory.found.has(path) && !peek(path)
  return edits
    .filter(({ file: { path }, creates }) => made.has(path) || (creates && isNew(path)))
    .flatMap(({ file }) => [file.path, ...missingAbove(file.path, cwd)])
    .filter((path) => !filled.some(({ file }) => isInside(file.path, path)))
}

/** Confined code changes files unseen, but cannot set their change time. */
const changeTimes = ({ acts }: CallEffects): Map<string, number> =>
  new Map(
    acts
      .flatMap((act) => (act.kind === 'install' ? act.inputs : []))
      .map((path) => [
        path,
        Math.floor(Math.max(peek(path)?.ctimeMs ?? 0, peek(resolvePath(path, '/').path)?.ctimeMs ?? 0)),
      ]),
  )

/** Adds what only the disk knows, so that the policy itself need not look. */
export const situationOf = (known: Omit<Situation, 'creates' | 'changedAt'>): Situation => ({
  creates: createdBy(known.call, known.state),
  changedAt: changeTimes(known.call),
  ...known,
  guardHome: realFolder(known.guardHome),
})
