import { chmodSync, type Dirent, lstatSync, readdirSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import type { Places } from '../../effects/acts.ts'
import { fold, isInside } from '../../effects/path-match.ts'
import { isDependency, isSteering, zoneHeldBy } from '../../effects/paths.ts'
import { codeOf } from '../../files.ts'
import type { Layout } from './layout.ts'

/** A path with one character a byte. A folder whose name is not UTF-8 must not hide what is in it. */
export type RawPath = string

export const bytesOf = (raw: RawPath): Buffer => Buffer.from(raw, 'latin1')
export const decoded = (raw: RawPath): string => (/[^\0-\x7f]/.test(raw) ? bytesOf(raw).toString() : raw)

export interface Survey {
  /** The outermost steering files and folders, each with its target if it is a link. */
  steering: Map<RawPath, RawPath | undefined>
  /** Sockets and pipes, through which a program of the host's could be reached. */
  channels: string[]
}

/** Deeper than any project, and short of the length at which a path can no longer be opened. */
const MOST_PATH_BYTES = 3500

const NO_FOLDERS: Places = {
  workspace: [],
  cwd: '/',
  userHome: homedir(),
  guard: [],
  scratch: [],
  external: [],
  outbound: [],
}

function entriesOf(folder: RawPath): Dirent[] {
  const path = bytesOf(folder)
  try {
    const { mode, uid } = lstatSync(path)
    // A command can take our permission away, in order to hide a file from the sweep.
    if (uid === process.getuid?.() && (mode & 0o500) !== 0o500) chmodSync(path, mode | 0o500)
    return readdirSync(path, { withFileTypes: true, encoding: 'latin1' })
  } catch (error) {
    // Gone meanwhile, or another user's, and then closed to the command too.
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error) ?? '')) return []
    throw error
  }
}

/** A link or file can stand in for a folder of steering files: `.github` → `x`, or a `.git` that names another. */
const standsIn = (entry: Dirent, name: string): boolean =>
  entry.isSymbolicLink()
    ? zoneHeldBy(`/${name}`, NO_FOLDERS) !== undefined
    : entry.isFile() && fold(entry.name) === '.git'

function targetOf(link: RawPath): RawPath {
  try {
    return readlinkSync(bytesOf(link), 'latin1')
  } catch {
    return ''
  }
}

/** Walks the workspace, without following links. */
export function survey({ roots, readOnly }: Layout): Survey {
  const found: Survey = { steering: new Map(), channels: [] }
  const listed = new Set(readOnly.map(fold))
  const leadsToListed = (path: string) => [...listed].some((other) => isInside(other, fold(path)))
  const queue = roots.map(({ path, as }) => ({ folder: Buffer.from(path).toString('latin1'), prefix: as }))
  for (const { folder, prefix } of queue) {
    for (const entry of entriesOf(folder)) {
      const raw = `${folder}/${entry.name}`
      const [path, name] = [decoded(raw), prefix + decoded(entry.name)]
      const isLink = entry.isSymbolicLink()
      const isListed = isLink ? leadsToListed(path) : listed.has(fold(path))
      if (isListed || isSteering(name) || standsIn(entry, name) || raw.length > MOST_PATH_BYTES) {
        found.steering.set(raw, isLink ? targetOf(raw) : undefined)
      } else if (entry.isSocket() || entry.isFIFO()) {
        found.channels.push(path)
      } else if (
        entry.isDirectory() &&
        !name.endsWith('.git/objects') &&
        (!isDependency(name) || leadsToListed(path))
      ) {
        queue.push({ folder: raw, prefix: `${name}/` })
      }
    }
  }
  return found
}
