import { createHash } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { GloveboxError } from '../../errors.ts'
import { textIn } from '../../files.ts'
import { packageFile } from '../../install.ts'
import { SYSTEM } from '../../server/system.ts'
import { OPERATOR } from './unit.ts'

/** The root-owned copy: for each path in it, the file that it comes from. */
type Manifest = Map<string, string>

const SHIPPED = ['dist', 'model', 'plugins']
const STAMP = 'copy.sha256'

const upFrom = (path: string): string[] => (dirname(path) === path ? [path] : [path, ...upFrom(dirname(path))])

/** The first of `path` and the folders above it that someone other than root could change. */
export const notRootsAlone = (path: string): string | undefined =>
  upFrom(realpathSync(path)).find((step) => {
    const { uid, mode } = statSync(step)
    return uid !== 0 || (mode & 0o022) !== 0
  })

/** Links are left out: one could lead back to a file that the agent's user can change. */
function addFolder(manifest: Manifest, from: string, to: string): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (entry.isFile()) manifest.set(target, source)
    else if (entry.isDirectory() && entry.name !== 'node_modules') addFolder(manifest, source, target)
  }
}

const placesFor = (name: string, from: string): string[] =>
  upFrom(from).map((folder) => join(folder, 'node_modules', name))

/** Each package that the program can load, wherever the package manager put it, laid out so that Node finds the same. */
function addDependencies(manifest: Manifest, root: string): void {
  const placed = new Map([['/', root]])
  for (const [to, from] of placed) {
    const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(
      readFileSync(join(from, 'package.json'), 'utf8'),
    )
    const wanted = { ...dependencies, ...optionalDependencies, ...(from !== root && peerDependencies) }
    for (const name of Object.keys(wanted)) {
      const found = placesFor(name, from).find((folder) => existsSync(folder))
      if (!found) continue
      const source = realpathSync(found)
      const visible = placesFor(name, to).find((folder) => placed.has(folder))
      if (visible && placed.get(visible) === source) continue
      const target = join(visible ? to : '/', 'node_modules', name)
      placed.set(target, source)
      addFolder(manifest, source, target)
    }
  }
}

/** Node's own file is copied, but not the libraries that it loads. */
function checkLibraries(): void {
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] }
  const libraries = sharedObjects.filter((file) => file.startsWith('/') && !file.endsWith('.node'))
  const loose = [dirname(SYSTEM.program), ...libraries].map(notRootsAlone).find(Boolean)
  if (!loose) return
  throw new GloveboxError('ERR_SETUP', `The guard would depend on ${loose}, which a user other than root can change.`, {
    hint: "Make it root's alone, or run setup with a Node from nodejs.org or from your distribution.",
  })
}

function install(manifest: Manifest, digest: string): void {
  const draft = `${SYSTEM.program}.new`
  rmSync(draft, { recursive: true, force: true })
  for (const [to, from] of manifest) {
    mkdirSync(dirname(join(draft, to)), { recursive: true })
    // Not `copyFile`, which gives the copy its source's owner.
    writeFileSync(join(draft, to), readFileSync(from), { mode: to === '/bin/node' ? 0o755 : 0o644 })
  }
  writeFileSync(join(draft, 'bin', 'glovebox'), OPERATOR, { mode: 0o755 })
  writeFileSync(join(draft, STAMP), digest)
  rmSync(SYSTEM.program, { recursive: true, force: true })
  renameSync(draft, SYSTEM.program)
}

export const isOurCopy = (): boolean => existsSync(join(SYSTEM.program, STAMP))

/** Copies this Node and this package. Nothing if the copy is already of these very files. */
export function copier(): (() => void) | undefined {
  if (existsSync(SYSTEM.program) && !isOurCopy()) {
    throw new GloveboxError('ERR_SETUP', `${SYSTEM.program} exists, and setup did not make it.`, {
      hint: 'Move it away.',
    })
  }
  checkLibraries()
  const root = realpathSync(packageFile('.'))
  const manifest: Manifest = new Map([
    ['/bin/node', process.execPath],
    ['/package.json', join(root, 'package.json')],
  ])
  for (const name of SHIPPED) if (existsSync(join(root, name))) addFolder(manifest, join(root, name), `/${name}`)
  addDependencies(manifest, root)
  const hash = createHash('sha256')
  for (const [to, from] of manifest) hash.update(`${to}\0`).update(readFileSync(from))
  const digest = hash.digest('hex')
  return textIn(join(SYSTEM.program, STAMP)) === digest ? undefined : () => install(manifest, digest)
}
