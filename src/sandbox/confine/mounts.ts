import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame, textIn } from '../../files.ts'
import type { Layout } from './layout.ts'
import type { Protection } from './protection.ts'
import { outermost, type Toolchains } from './toolchains.ts'

/** The sandbox starts empty. What is not listed is not there, and that includes the host's sockets in `/run`. */
const SYSTEM = [
  ...'/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /run/current-system'.split(' '),
  ...'/home/linuxbrew/.linuxbrew /var/cache/fontconfig'.split(' '),
]

export interface View {
  layout: Layout
  protection: Protection
  toolchains: Toolchains
  /** The kernel lets this user mount overlays. */
  overlays: boolean
  /** The group's own `/tmp`, and the guard's home. */
  scratch: string
  home: string
  /** Options that put the user's harmless settings into the empty home folder. */
  dotfiles: string[]
  /** Opens a path of the workspace for bubblewrap, and gives the descriptor's number there. */
  hold(path: string): string
}

export const throwawayLayer = (path: string): string[] => ['--overlay-src', path, '--tmp-overlay', path]

const readOnly = (path: string): string[] => ['--ro-bind', path, path]
const writable = (path: string): string[] => ['--bind', path, path]
const emptied = (path: string): string[] => ['--tmpfs', path]
const masked = (path: string): string[] => ['--ro-bind', '/dev/null', path]

export const systemMounts = (): string[] =>
  SYSTEM.filter((path) => existsSync(path)).flatMap((path) =>
    /^\/(?:s?bin|lib\w*)$/.test(path) && lstatSync(path).isSymbolicLink()
      ? ['--symlink', readlinkSync(path), path]
      : readOnly(path),
  )

/** Root keeps no capability in the sandbox, but still owns `/etc/shadow` and its like. */
function closedToOthers(folder: string, depth: number): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isSymbolicLink()) return []
    if (!(lstatSync(path).mode & 0o004)) return entry.isDirectory() ? emptied(path) : masked(path)
    return entry.isDirectory() && depth > 1 ? closedToOthers(path, depth - 1) : []
  })
}

/** A read-only mount does not stop `connect`, so each socket in view is covered. */
const listeningSockets = (): string[] =>
  [...(textIn('/proc/net/unix') ?? '').matchAll(/^\S+:(?: +\S+){6} (\/.*)$/gm)].map(([, path = '']) => path)

/** The whole file system of a confined command, as options for bubblewrap. Later ones cover earlier ones. */
export function mountsOf({ layout, protection, toolchains, overlays, scratch, home, dotfiles, hold }: View): string[] {
  const roots = layout.roots.map(({ path }) => path)
  const userHome = homedir()
  const isIn = (folders: string[]) => (path: string) => folders.some((folder) => isInside(path, folder))
  const isShown = (path: string) => isIn(SYSTEM)(path) && !isInside(path, userHome)
  const unshown = (paths: string[]) => outermost(paths.filter((path) => !isShown(path)))
  const [programs, stores] = [unshown(toolchains.programs), outermost(toolchains.stores)]
  const inView = isIn([...SYSTEM, ...roots, ...layout.around, ...programs, ...stores])
  const channels = [...new Set([...listeningSockets().map(realOrSame), ...protection.channels])]
  const guardHome = realOrSame(home)

  return [
    ...systemMounts(),
    ...(process.getuid?.() === 0 ? closedToOthers('/etc', 3) : []),
    ...['--dev', '/dev', '--proc', '/proc', '--bind', scratch, '/tmp'],
    ...['/var/tmp', ...(userHome === '/' ? [] : [userHome]), ...unshown(toolchains.homes)].flatMap(emptied),
    ...programs.flatMap(readOnly),
    ...stores.flatMap(overlays ? throwawayLayer : readOnly),
    ...outermost(toolchains.caches).flatMap(overlays ? throwawayLayer : emptied),
    ...dotfiles,
    ...layout.around.flatMap(readOnly),
    // A folder cannot be renamed while anything is mounted on it, even out of sight. So each is pinned from under
    // the workspace's own mount, which leaves the workspace one file system, across which files can be renamed.
    ...roots.flatMap(writable),
    ...protection.pinned.flatMap((path) => ['--ro-bind-fd', hold(path), path]),
    ...roots.flatMap(writable),
    ...protection.readOnly.flatMap((path) => ['--ro-bind-fd', hold(path), path]),
    ...channels.filter((path) => inView(path) && existsSync(path)).flatMap(masked),
    ...(inView(guardHome) ? [...emptied(guardHome), '--remount-ro', guardHome] : []),
    ...['--remount-ro', '/'],
  ]
}
