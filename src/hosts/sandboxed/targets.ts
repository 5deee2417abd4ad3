// From the paths in a call's arguments to the bounds of its sandbox.
import type { Config } from '../../config/schema.ts'
import type { Places } from '../../effects/acts.ts'
import { isInside } from '../../effects/path-match.ts'
import { peek } from '../../effects/path-resolve.ts'
import { locate, realFolder } from '../../effects/paths.ts'
import { GloveboxError } from '../../errors.ts'
import type { Decision } from '../../guard/api.ts'
import { placesOf } from '../../guard/places.ts'
import { resolveHome } from '../../home.ts'
import { excerpt } from '../../printable.ts'
import { type Bounds, type Grant, mayWriteIn } from '../../sandbox/wasi/files/reach.ts'
import { grantsOfPermit, permits } from './grants.ts'
import type { Launch, Target, Wanted } from './tool.ts'

/** A call's paths as they were before the guard was asked. */
export interface Scene {
  home: string
  cwd: string
  places: Places
  /** Those that a person named. */
  folders: Grant[] | undefined
  wanted: (Wanted & Grant)[]
}

interface Setup {
  home?: string | undefined
  config?: Config
  cwd?: string | undefined
  folders?: Grant[] | undefined
}

const refusal = (message: string) => new GloveboxError('ERR_USAGE', message)

/** The outermost granted folder that holds a path. */
function folderFor({ path, writable }: Grant, folders: Grant[]): string {
  const [folder] = folders.filter((it) => isInside(path, it.path)).sort((a, b) => a.path.length - b.path.length)
  if (folder && (!writable || mayWriteIn(folders, path))) return folder.path
  const usable = folders.filter((it) => it.writable || !writable).map((it) => excerpt(it.path, 200))
  const verb = writable ? 'change' : 'read'
  if (folder) throw refusal('That path is in a folder that these tools may only read.')
  throw refusal(
    `That path is outside the folders that these tools may ${verb}: ${usable.join(', ') || 'there are none'}.`,
  )
}

export async function sceneOf(paths: Wanted[], setup: Setup): Promise<Scene> {
  const { config = {}, folders, cwd: here = process.cwd() } = setup
  if (paths.some(({ given }) => given.includes('\0'))) throw refusal('A path cannot hold a NUL character.')
  const home = resolveHome(setup.home)
  const { places } = await placesOf({ home, config }, here)
  // A desktop client starts its servers in the root or the home, where nobody means a relative path to start.
  const isNear = ({ path }: Grant) =>
    isInside(places.cwd, path) || (places.workspace.length > 0 && isInside(path, places.cwd))
  const cwd = folders?.[0] && !folders.some(isNear) ? folders[0].path : places.cwd
  const wanted = paths.map((it) => ({ path: locate(it.given, { ...places, cwd }).path, ...it }))
  // Checked now as well, so that nobody is asked about a call that cannot run.
  if (folders) for (const it of wanted) folderFor(it, folders)
  return { home, cwd, places, folders, wanted }
}

/** Where the paths of an allowed call lead. Throws unless each is what the guard judged, and lies in a granted folder. */
export function targetsOf({ wanted, folders, places }: Scene, { paths = [], permit }: Decision): Target[] {
  // A call that writes is judged by what it writes. What it reads is held to the folders, and judged when admitted.
  const writes = wanted.some(({ writable }) => writable)
  if (wanted.some(({ path, writable }) => writable === writes && !paths.includes(path))) {
    throw refusal('That path does not lead where the guard judged it to. Give it as an absolute path.')
  }
  if (!wanted.every((it) => permits(permit, it))) throw refusal('The token does not permit that path.')
  const workspace = places.workspace.map((folder) => ({ path: realFolder(folder), writable: true }))
  const granted = folders ?? grantsOfPermit(permit) ?? workspace
  return wanted.map((it) => ({ folder: folderFor(it, granted), ...it }))
}

/** A file that is replaced keeps its permissions, so a script still runs and a secret is never open to all. */
function permissionsOf({ path }: Target): Bounds['newFiles'] {
  const stats = peek(path)
  if (!stats) return undefined
  if (stats.isDirectory()) throw refusal('That path cannot be written: it is a folder.')
  if (!stats.isFile()) throw refusal('That path cannot be written: it is not an ordinary file.')
  if (!(stats.mode & 0o222)) throw refusal('That path cannot be written: the file is marked read-only.')
  return { mode: stats.mode & 0o777, uid: stats.uid, gid: stats.gid }
}

export function boundsOf({ home, places, folders = [] }: Scene, targets: Target[], { draft, looksUp }: Launch): Bounds {
  const judged: Grant[] = targets.map(({ path, writable }) => ({ path, writable }))
  const roots = [...new Set(targets.map(({ folder }) => folder))]
  // What is judged decides what may be written. The folders only add the read-only ones that lie inside it.
  const inner = folders.filter(
    ({ path }) => !roots.includes(path) && judged.some((it) => it.writable && isInside(path, it.path)),
  )
  const above = looksUp ? [{ path: '/', writable: false }] : []
  const bounds = {
    home,
    places,
    judged,
    folders: [...roots.map((path) => ({ path, writable: true })), ...inner, ...above],
  }
  const [target] = targets
  if (!draft || !target) return bounds
  return { newFiles: permissionsOf(target), ...bounds, judged: [...judged, { path: draft, writable: true }] }
}
