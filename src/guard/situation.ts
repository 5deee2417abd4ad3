import { lstatSync, statSync } from 'node:fs'
import type { CallEffects } from '../effects/call.ts'
import { realFolder } from '../effects/paths.ts'
import type { Situation } from '../policy/situation.ts'
import type { SessionState } from '../policy/state.ts'

function statOf(path: string, stat: typeof lstatSync) {
  try {
    return stat(path, { throwIfNoEntry: false })
  } catch {
    // Not a folder on the way, or not ours to enter: the call cannot reach it either.
    return undefined
  }
}

/** A file is the session's own only if nothing was there, as far as the disk and the session's past both tell. */
function createdBy({ acts }: CallEffects, { memory }: SessionState): string[] {
  const edits = acts.filter((act) => act.kind === 'edit')
  const moved = edits.filter(({ creates }) => !creates).map(({ file }) => `${file.path}/`)
  return edits
    .map(({ file }) => file.path)
    .filter(
      (path) =>
        !moved.some((other) => other.startsWith(`${path}/`)) && !memory.found.has(path) && !statOf(path, lstatSync),
    )
}

/** Confined code changes files unseen, but cannot set their change time. */
const changeTimes = ({ acts }: CallEffects): Map<string, number> =>
  new Map(
    acts
      .flatMap((act) => (act.kind === 'install' ? act.inputs : []))
      .map((path) => [
        path,
        Math.floor(Math.max(statOf(path, lstatSync)?.ctimeMs ?? 0, statOf(path, statSync)?.ctimeMs ?? 0)),
      ]),
  )

/** Adds what only the disk knows, so that the policy itself need not look. */
export const situationOf = (known: Omit<Situation, 'creates' | 'changedAt'>): Situation => ({
  ...known,
  guardHome: realFolder(known.guardHome),
  creates: createdBy(known.call, known.state),
  changedAt: changeTimes(known.call),
})
