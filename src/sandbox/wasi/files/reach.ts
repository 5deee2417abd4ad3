// What a program may do at each real path. The walk makes sure that a path is what it seems; this judges it.
import type { Places, Zone } from '../../../effects/acts.ts'
import { survey } from '../../../effects/path-contents.ts'
import { fold, isInside } from '../../../effects/path-match.ts'
import { judge, realFolder, zoneHeldBy } from '../../../effects/paths.ts'
import { identityOf, OPERATIONS, type Stats } from './operations.ts'

export interface Grant {
  /** Absolute, with no symlink in it. */
  path: string
  writable: boolean
  /** What the program knows it by. Default: its path. */
  name?: string
}

export interface Bounds {
  /** In the order of their descriptors, from 3. Where one lies inside another, the inner one decides. */
  folders: Grant[]
  /** The guard's home. */
  home: string
  places: Places
  /** The paths that the guard has judged. If given, nothing else in the folders is there for the program. */
  judged?: Grant[]
  /** WASI knows no permissions. A file that is made to replace another takes these from it. */
  newFiles?: { mode: number; uid: number; gid: number } | undefined
}

/** These would hand over the host process: its memory, environment and descriptors. */
const KERNEL_FOLDERS = ['/proc', '/sys', '/dev/fd']
const ANY_HOME = /\/\.glovebox(?:\/|$)/
/** A tainted session is asked before it changes a file here. */
const ASKING_ZONES: readonly Zone[] = ['steering', 'outbound', 'external']
const MAX_HOME_ENTRIES = 2000

/** A restriction covers every spelling that some file system takes for the same name. */
const covers = ({ path: folder, writable }: Grant, path: string): boolean =>
  writable ? isInside(path, folder) : isInside(fold(path), fold(folder))

export function mayWriteIn(folders: Grant[], path: string): boolean {
  const around = folders.filter((grant) => covers(grant, path))
  const innermost = Math.max(...around.map((grant) => grant.path.length))
  return around.some((grant) => grant.writable && grant.path.length === innermost)
}

export class Reach {
  readonly #bounds: Bounds
  readonly #hidden: string[]
  #guardFiles: Set<string> | undefined

  constructor(bounds: Bounds) {
    this.#bounds = bounds
    this.#hidden = [realFolder(bounds.home), ...KERNEL_FOLDERS].map(fold)
  }

  /** What it does not see is in no listing, and cannot be passed through. */
  sees(path: string): boolean {
    const folded = fold(path)
    if (ANY_HOME.test(folded) || this.#hidden.some((folder) => isInside(folded, folder))) return false
    return this.#bounds.judged?.some((it) => isInside(path, it.path) || isInside(it.path, path)) ?? true
  }

  /** A folder above a judged path, which shows nothing but the way there. */
  isOnlyTheWay(path: string): boolean {
    return this.#bounds.judged?.every((it) => !isInside(path, it.path)) ?? false
  }

  /** Leave to read a folder is none to read the credentials in it, since the guard judges those differently. */
  mayRead(path: string): boolean {
    const { judged, places } = this.#bounds
    if (!judged || judged.some((it) => isInside(it.path, path))) return true
    if (!judge(path, places).secret) return true
    return judged.some((it) => isInside(path, it.path) && judge(it.path, places).secret)
  }

  /** Likewise, leave to change a folder is none to change the steering files or the outbox in it. */
  mayChange(path: string): boolean {
    const { folders, judged, places } = this.#bounds
    if (!this.sees(path) || !mayWriteIn(folders, path)) return false
    const own = judged?.filter((it) => it.writable && isInside(path, it.path))
    const { zone } = judge(path, places)
    if (zone === 'guard') return false
    return own?.some((it) => !ASKING_ZONES.includes(zone) || judge(it.path, places).zone === zone) ?? true
  }

  /** The folders above a new file may be made too. */
  mayMakeFolder(path: string): boolean {
    const isWanted = (it: Grant) =>
      it.writable && it.path !== path && isInside(it.path, path) && this.mayChange(it.path)
    return this.mayChange(path) || (this.#bounds.judged?.some(isWanted) ?? false)
  }

  /** Whether anything at or below `path` may be changed. */
  holdsWritable(path: string): boolean {
    const { folders } = this.#bounds
    return mayWriteIn(folders, path) || folders.some((grant) => grant.writable && isInside(grant.path, path))
  }

  /** Moving a folder to or from here would carry files into a protected place, or out of one. */
  holdsProtected(path: string): boolean {
    const { folders, judged, places } = this.#bounds
    const asking = judged ? [...places.outbound, ...places.external] : []
    const held = [...places.guard, ...asking].map(realFolder).concat(folders.map((grant) => grant.path))
    const zone = zoneHeldBy(path, places)
    const folded = fold(path)
    return zone === 'guard' || (zone === 'steering' && !!judged) || held.some((it) => isInside(fold(it), folded))
  }

  /** Whether a file is one of the guard's own, by a hard link. */
  isGuardFile(stats: Stats): boolean {
    if (stats.nlink < 2n) return false
    if (!this.#guardFiles) {
      const home = realFolder(this.#bounds.home)
      const identities = new Set<string>()
      const note = (path: string) => {
        const found = OPERATIONS.stat(`${home}/${path}`)
        if (found) identities.add(identityOf(found))
        return false
      }
      survey(home, note, MAX_HOME_ENTRIES)
      this.#guardFiles = identities
    }
    return this.#guardFiles.has(identityOf(stats))
  }
}
