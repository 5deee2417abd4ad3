// Go's syscall/fs_wasip1.go takes the first folder's name for the working folder, joins each relative path to it, and
// picks the folder whose name is the longest prefix of that text. Under the name `docs`, it looks for `docs/a` in
// docs/docs, and under `.` it finds nothing.
import { posix } from 'node:path'
import { isInside } from '../../../effects/path-match.ts'
import type { Grant } from './reach.ts'

/** Go cleans it to the root, and it is the prefix of no path. */
const WORKING_FOLDER = '//'

type Named = Required<Grant>

const leadsTo = (outer: Named, inner: Named): boolean =>
  outer.path !== inner.path &&
  isInside(inner.path, outer.path) &&
  posix.join(outer.name, posix.relative(outer.path, inner.path)) === inner.name

/** The same folders, named so that a Go program finds them by relative paths, as one in C or Rust does. */
export function namedForGo(folders: Grant[]): Grant[] {
  if (folders.every(({ path, name = path }) => posix.isAbsolute(name))) return folders
  const rooted = folders.map((grant) => ({ ...grant, name: posix.join('/', grant.name ?? grant.path) }))
  // Beside `/`, the name `/out` would also take `/output.txt`.
  const named = rooted.map((it) => (rooted.some((outer) => leadsTo(outer, it)) ? { ...it, name: `${it.name}/` } : it))
  const [first, ...others] = named
  return !first || first.name === '/' ? named : [{ ...first, name: WORKING_FOLDER }, ...others, first]
}
