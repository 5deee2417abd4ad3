import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { systemSocket } from '../../server/system.ts'
import { type Finding, ok, warn } from '../setup/host.ts'
import { configFolder, type Locations, settingsFiles } from './settings.ts'
import { notesFolder } from './visit.ts'

// Claude Code drops a whole settings file for one value that it does not know, and only it has the schema.
// But each session leaves a transcript, and one that the hook saw leaves notes in the guard's home too.

const pathsIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(folder).map((name) => join(folder, name))
    : []

/** Whether the hook ran in the last session. Nothing if none has begun since the settings last changed. */
export function examineLastSession(where: Locations, home: string): Finding[] {
  // The system guard's notes are not ours to read.
  if (systemSocket()) return []
  const changed = settingsFiles(where).map(({ file }) => statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0)
  const [last] = pathsIn(join(configFolder(where), 'projects'))
    .flatMap(pathsIn)
    .filter((file) => /[\\/][\da-f-]{36}\.jsonl$/.test(file))
    .map((file) => ({
      id: basename(file, '.jsonl'),
      began: statSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0,
    }))
    .filter(({ began }) => began > Math.max(...changed))
    .sort((one, other) => other.began - one.began)
  if (!last) return []
  const check = 'claude-code.session'
  if (existsSync(notesFolder(home, last.id))) return [ok(check, 'The hook ran in the last session.')]
  const fix = 'Restart Claude Code without --bare, and mend any settings error that it shows: one voids the whole file.'
  return [warn(check, `The hook did not reach this guard in the last session, ${last.id}.`, fix)]
}
