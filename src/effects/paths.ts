import { resolve } from 'node:path/posix'
import { withoutTilde } from '../home.ts'
import type { Act, FileRef, Places, Zone } from './acts.ts'
import { fold, isInside, type Name, PathTable } from './path-match.ts'
import { type ResolveOptions, resolvePath } from './path-resolve.ts'
import {
  DEPENDENCY_FOLDERS,
  GUARD_FILES,
  NOT_SECRET,
  SAVED_RESULTS,
  SECRET_FILES,
  STEERING_FILES,
  USER_INSTRUCTIONS,
} from './path-tables.ts'

export { GUARD_FILES, isInside, SECRET_FILES, STEERING_FILES }

const guardFiles = new PathTable(GUARD_FILES)
const steeringFiles = new PathTable(STEERING_FILES)
const userInstructions = new PathTable(USER_INSTRUCTIONS)
const dependencies = new PathTable(DEPENDENCY_FOLDERS)
const savedResults = new PathTable(SAVED_RESULTS)
const secretFiles = new PathTable(SECRET_FILES)
const notSecret = new PathTable(NOT_SECRET)

const STRICTEST_FIRST: Zone[] = [
  'guard',
  'steering',
  'outbound',
  'external',
  'elsewhere',
  'dependency',
  'workspace',
  'scratch',
]

const MAX_REMEMBERED_FOLDERS = 1024

/** A configured folder, resolved once: swapping it for a link later must not move its zone. */
interface Folder {
  real: string
  folded: string
  foldedAsGiven: string
}

const folders = new Map<string, Folder>()

function folderAt(given: string): Folder {
  const known = folders.get(given)
  if (known) return known
  if (folders.size >= MAX_REMEMBERED_FOLDERS) folders.clear()
  const real = resolvePath(given, '/').path
  const folder = { real, folded: fold(real), foldedAsGiven: fold(given) }
  folders.set(given, folder)
  return folder
}

export const realFolder = (folder: string): string => folderAt(folder).real

const rootOf = (path: string, roots: readonly string[]) => roots.map(realFolder).find((it) => isInside(path, it))

/** The workspace folder that holds a resolved path. */
export const workspaceOf = (path: string, places: Places): string | undefined => rootOf(path, places.workspace)

/** For zones that restrict, any spelling of the folder counts. */
const liesIn = (path: string, roots: readonly string[]) =>
  roots.map(folderAt).some(({ folded, foldedAsGiven }) => isInside(path, folded) || isInside(path, foldedAsGiven))

function depthOf(folder: string): number {
  let depth = 0
  for (let at = folder.indexOf('/'); at >= 0 && folder !== '/'; at = folder.indexOf('/', at + 1)) depth++
  return depth
}

function nameOf(folded: string, places: Places, workspace = '/'): Name {
  const home = folderAt(places.userHome).folded
  const belowHome = isInside(folded, home) ? depthOf(home) : undefined
  return { names: folded.split('/').filter(Boolean), start: depthOf(workspace), absolute: true, belowHome }
}

/** In a container the user's home may lie in `/tmp`, which does not make it scratch. */
function isScratch(path: string, { scratch, userHome }: Places): boolean {
  const home = realFolder(userHome)
  return scratch.map(realFolder).some((root) => isInside(path, root) && (isInside(root, home) || !isInside(path, home)))
}

/** Judges a path that is already absolute and resolved. */
export function judge(path: string, places: Places): FileRef {
  const folded = fold(path)
  const workspace = workspaceOf(path, places)
  const name = nameOf(folded, places, workspace)
  const inExternal = liesIn(folded, places.external)
  const inDependency = workspace !== undefined && dependencies.has(name)

  const zone = (): Zone => {
    if (liesIn(folded, places.guard) || guardFiles.has({ ...name, start: 0 })) return 'guard'
    // A file named `.git` points git at a repository, and so at a config, anywhere else.
    if (steeringFiles.has(name) || folded.endsWith('/.git')) return 'steering'
    if (liesIn(folded, places.outbound)) return 'outbound'
    if (inExternal) return 'external'
    if (workspace !== undefined) return inDependency ? 'dependency' : 'workspace'
    return isScratch(path, places) ? 'scratch' : 'elsewhere'
  }
  const own = workspace === undefined ? userInstructions.has(name) : !inDependency
  return {
    path,
    zone: zone(),
    external: inExternal || !own || savedResults.has(name),
    secret: secretFiles.has(name) && !notSecret.has({ ...name, start: name.names.length - 1 }),
  }
}

/** Where a path leads, and what lies there. It need not exist. */
export function locate(path: string, places: Places, options: ResolveOptions = { seen: places.disk }): FileRef {
  const expanded = withoutTilde(path, places.userHome)
  const resolved = resolvePath(expanded, places.cwd, options)
  const file = judge(resolved.path, places)
  for (const alias of resolved.aliases) {
    const { zone, secret } = judge(alias, places)
    if (zone === 'guard' || (zone === 'steering' && file.zone !== 'guard')) file.zone = zone
    file.secret ||= secret
  }
  // A host's file tools may apply `..` before they look at links, and so arrive somewhere else.
  if (resolved.aliases.length === 0 || !expanded.split('/').includes('..')) return file
  const other = locate(resolve(places.cwd, expanded), places, options)
  const [first, second] =
    STRICTEST_FIRST.indexOf(other.zone) < STRICTEST_FIRST.indexOf(file.zone) ? [other, file] : [file, other]
  return { ...first, external: first.external || second.external, secret: first.secret || second.secret }
}

/** The read of the guard's home that comes with reading all that is in `folder`, but for the names that it `skips`. */
export function sweepOf(folder: string, places: Places, skips: (name: string) => boolean): Act[] {
  const [home] = places.guard.map(realFolder)
  if (home === undefined || home === folder || !isInside(fold(home), fold(folder))) return []
  if (
    home
      .split('/')
      .slice(depthOf(folder) + 1)
      .some(skips)
  )
    return []
  const sweptFrom = workspaceOf(folder, places) === undefined ? 'elsewhere' : 'workspace'
  return [{ rule: "reading a folder that holds the guard's", kind: 'read', file: judge(home, places), sweptFrom }]
}

/** The zone of the protected files that a folder holds by its name alone, as `.claude` and `.github` do. */
export function zoneHeldBy(folder: string, places: Places): 'guard' | 'steering' | undefined {
  const name = nameOf(fold(folder), places)
  // Judged by the last component and the home: `/etc` and `~/.config` hold much else besides.
  const tail = { ...name, absolute: false }
  if (guardFiles.has(tail, 'above')) return 'guard'
  return steeringFiles.has(tail, 'above') ? 'steering' : undefined
}

const relativeName = (path: string): Name => ({ names: fold(path).split('/'), start: 0, absolute: false })

export const isDependency = (pathInWorkspace: string): boolean => dependencies.has(relativeName(pathInWorkspace))

/**
 * Whether a path, given relative to the workspace, steers later runs or belongs to the guard. Packages ship such
 * files too, but those count for nothing: whatever is read from a dependency taints.
 */
export function isSteering(pathInWorkspace: string): boolean {
  const name = relativeName(pathInWorkspace)
  if (!guardFiles.has(name) && !steeringFiles.has(name)) return false
  const dependencyAt = name.names.findIndex((_, at) =>
    dependencies.has({ ...name, names: name.names.slice(0, at + 1) }),
  )
  if (dependencyAt < 0) return true
  const above = { ...name, names: name.names.slice(0, dependencyAt) }
  return guardFiles.has(above) || steeringFiles.has(above)
}
