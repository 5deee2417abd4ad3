// Resolves a program's path one name at a time, each from the open folder before it. The kernel never follows a
// symlink and never sees `..`, so whatever is swapped, and when, the walk ends inside the granted folder or fails.
import { closeSync } from 'node:fs'
import { isInside } from '../../../effects/path-match.ts'
import { resolvePath } from '../../../effects/path-resolve.ts'
import { codeOf, FILETYPE, fail } from '../abi.ts'
import { type Disk, type Entry, type Folder, pathOf } from './disk.ts'
import type { Stats } from './operations.ts'
import type { Reach } from './reach.ts'

const MAX_LINKS = 40
/** Each level holds a descriptor of the host's while the call lasts. */
const MAX_DEPTH = 128

export interface Files {
  disk: Disk
  reach: Reach
}

/** A folder that a program holds. It is kept as names, so one that is moved out of the grant is out of reach. */
export interface Start extends Files {
  root: Folder
  names: string[]
}

/** Where a path led. */
export interface Found extends Entry {
  path: string
  /** From the granted folder down. */
  names: string[]
  /** Absent if nothing is there. */
  stats: Stats | undefined
  /** The path ended in a slash. */
  wantsFolder: boolean
}

const namesIn = (path: string): string[] => path.split('/').filter(Boolean)

export const namesBelow = (root: Folder, path: string): string[] => namesIn(path.slice(root.path.length))

/** Nothing if the entry is not a folder, which includes a link to one. */
function enter(disk: Disk, entry: Entry): Folder | undefined {
  try {
    return { fd: disk.openFolder(entry), path: pathOf(entry) }
  } catch (error) {
    if (['ENOTDIR', 'ELOOP'].includes(codeOf(error))) return undefined
    throw error
  }
}

/** Only a proposal, made by path and so open to a race. The walk then follows it from the root like any other. */
function targetOf(disk: Disk, link: Entry, root: Folder): string[] {
  const { path } = resolvePath(disk.do('readlink', link), link.folder.path)
  return isInside(path, root.path) ? namesBelow(root, path) : fail('ENOTCAPABLE')
}

/** Calls `use` with the place that `path` leads to, whose folder is open until `use` returns. */
export function walk<T>(start: Start, path: string, follow: boolean, use: (found: Found) => T): T {
  if (path === '') fail('ENOENT')
  if (path.startsWith('/')) fail('ENOTCAPABLE')
  const { disk, reach, root } = start
  const wantsFolder = path.endsWith('/')
  const pending = [...start.names, ...namesIn(path)].reverse()
  const open: Folder[] = []
  const leaveTo = (depth: number) => {
    for (const { fd } of open.splice(depth)) closeSync(fd)
  }
  const here = (name: string): Entry => ({ folder: open.at(-1) ?? root, name })

  function arrive(entry: Entry, stats: Stats | undefined): T {
    if (wantsFolder && stats && stats.type !== FILETYPE.directory) fail('ENOTDIR')
    const path = pathOf(entry)
    return use({ path, names: namesBelow(root, path), stats, wantsFolder, ...entry })
  }

  try {
    let links = 0
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '.') continue
      if (name === '..') {
        if (open.length <= start.names.length) fail('ENOTCAPABLE')
        leaveTo(open.length - 1)
        continue
      }
      const entry = here(name)
      if (!reach.sees(pathOf(entry))) fail('ENOTCAPABLE')
      if (open.length >= MAX_DEPTH) fail('ENAMETOOLONG')
      const isLast = pending.length === 0
      const folder = isLast ? undefined : enter(disk, entry)
      if (folder) {
        open.push(folder)
        continue
      }
      const stats = disk.do('stat', entry)
      if (stats?.type !== FILETYPE.symlink || (isLast && !follow))
        return isLast ? arrive(entry, stats) : fail('ENOTDIR')
      if (++links > MAX_LINKS) fail('ELOOP')
      pending.push(...targetOf(disk, entry, root).reverse())
      leaveTo(0)
    }
    return arrive(here('.'), disk.do('stat', here('.')))
  } finally {
    leaveTo(0)
  }
}
