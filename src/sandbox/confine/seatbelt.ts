import { spawn, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'
import { safeDotfiles } from './dotfiles.ts'
import { groupFolder } from './job.ts'
import { attend, type Ending, type Launch } from './launch.ts'
import { unavailable } from './namespaces.ts'
import { operatorPort, portsOf } from './ports.ts'
import { findToolchains, outermost } from './toolchains.ts'
import { Watch } from './watch.ts'

const SANDBOX_EXEC = '/usr/bin/sandbox-exec'
const SYSTEM =
  '/System /usr /bin /sbin /opt /nix/store /Library/Developer /Library/Frameworks /Library/Java /Library/Apple /Applications/Xcode.app /private/etc /private/var/db/timezone /private/var/select /dev'
const DEVICES = '/dev/null /dev/zero /dev/fd /dev/stdout /dev/stderr /dev/dtracehelper'

export interface Rules {
  readable: string[]
  writable: string[]
  readOnly: string[]
  pinned: string[]
  /** The guard's home, and the folders in it that are the command's own. */
  hidden: string
  own: string[]
  ports: { in: number[]; out: number[] }
}

/** A rule with no filter would apply to everything, so an empty list gives no rule. */
const rule = (head: string, filter: string, values: string[]): string[] =>
  values.length === 0 ? [] : [`(${head} ${values.map((value) => `(${filter} ${JSON.stringify(value)})`).join(' ')})`]

const loopback = (ports: number[]) => ports.map((port) => `localhost:${port}`)

/** A Seatbelt profile. Of the rules that match, the last one counts. */
export const profileOf = ({ readable, writable, readOnly, pinned, hidden, own, ports }: Rules): string =>
  [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork file-read-metadata ipc-posix-sem)',
    '(allow signal process-info* (target same-sandbox))',
    // Not all of `kern`: `kern.procargs2` holds other processes' environments.
    ...rule('allow sysctl-read', 'sysctl-name-prefix', [
      'hw.',
      'machdep.cpu.',
      'kern.os',
      'kern.version',
      'kern.hostname',
      'kern.argmax',
      'kern.max',
    ]),
    ...rule('allow mach-lookup', 'global-name', ['com.apple.system.opendirectoryd.libinfo']),
    ...rule('allow file-read*', 'literal', ['/']),
    ...rule('allow file-read* file-map-executable', 'subpath', [...SYSTEM.split(' '), ...readable, ...writable]),
    ...rule('allow file-write*', 'subpath', [...DEVICES.split(' '), ...writable]),
    ...rule('deny file-write*', 'subpath', readOnly),
    ...rule('deny file-write-unlink', 'literal', [...writable, ...pinned]),
    ...rule('deny file-read-data file-write*', 'subpath', [hidden]),
    ...rule('allow file-read* file-read-data file-map-executable file-write*', 'subpath', own),
    ...rule('allow network-bind network-inbound', 'local ip', loopback(ports.in)),
    ...rule('allow network-outbound', 'remote ip', loopback([...ports.in, ...ports.out])),
  ].join('\n')

/** Throws unless a program runs under the profile, and is refused a folder that the profile leaves out. */
export function probeSeatbelt(): void {
  const none = { readable: [], writable: [], readOnly: [], pinned: [], own: [], ports: { in: [], out: [] } }
  const profile = profileOf({ ...none, hidden: realOrSame(homedir()) })
  const lists = (folder: string) =>
    spawnSync(SANDBOX_EXEC, ['-p', profile, '/bin/ls', folder], { cwd: '/' }).status === 0
  if (!lists('/usr') || lists(homedir())) throw unavailable('sandbox-exec is missing, or does not enforce its profile.')
}

/** macOS has no namespaces: a command gets a home and a TMPDIR of its own, and no network but the opened ports. */
export async function runInSeatbelt({ argv, cwd, home, group, layout, env, reports }: Launch): Promise<Ending> {
  const roots = layout.roots.map(({ path }) => path)
  const folder = groupFolder(realOrSame(home), group)
  const scratch = join(folder, 'tmp')
  mkdirSync(scratch, { recursive: true, mode: 0o700 })
  const ownHome = mkdtempSync(join(folder, 'home-'))
  const place = (name: string) => {
    mkdirSync(dirname(join(ownHome, name)), { recursive: true })
    return join(ownHome, name)
  }
  for (const [name, text] of safeDotfiles(roots)) writeFileSync(place(name), text)
  const { programs, stores } = findToolchains(env, roots)
  const tools = [...programs, ...stores]
  for (const path of outermost(tools))
    if (isInside(path, homedir())) symlinkSync(path, place(relative(homedir(), path)))

  const downloaded = tools.filter((path) => isInside(path, join(realOrSame(home), 'confine')))
  const watch = new Watch(home, folder)
  const ports = (direction: 'in' | 'out') =>
    portsOf(home, roots, direction).filter((port) => port !== operatorPort(home))
  const profile = profileOf({
    ...watch.begin(layout),
    readable: [...tools.map(realOrSame), ...layout.around],
    writable: roots,
    hidden: realOrSame(home),
    own: [scratch, ownHome, ...downloaded],
    ports: { in: ports('in'), out: ports('out') },
  })
  const child = spawn(SANDBOX_EXEC, ['-p', profile, ...argv], {
    cwd,
    env: { ...env, HOME: ownHome, TMPDIR: scratch },
    stdio: ['inherit', 'inherit', 'inherit', reports ? 'pipe' : 'ignore'],
    detached: true,
  })
  function signalAll(signal: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(-child.pid, signal)
    } catch {
      // None is left.
    }
  }
  const ending = await attend(child, signalAll)
  // Nothing would sweep up after a process that stayed.
  signalAll('SIGKILL')
  watch.sweep(true)
  rmSync(ownHome, { recursive: true, force: true })
  return { ...ending, notes: watch.notes }
}
