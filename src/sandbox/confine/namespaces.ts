import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { GloveboxError } from '../../errors.ts'
import { excerpt } from '../../printable.ts'
import { systemMounts, throwawayLayer } from './mounts.ts'
import { findProgram } from './programs.ts'
import { findToolchains } from './toolchains.ts'

export interface Programs {
  bwrap: string
  nsenter: string
}

/** Without a user namespace of its own, a command cannot remount its way out of a pinned folder. */
export const ISOLATION = [
  ...'--unshare-user --disable-userns --unshare-ipc --unshare-uts --unshare-cgroup-try'.split(' '),
  ...'--cap-drop ALL --new-session --die-with-parent'.split(' '),
]

const HOLDING = '--unshare-user --unshare-net --unshare-pid --die-with-parent --dev-bind / / --proc /proc'.split(' ')

/** Sends each signal that it is told to, from inside, where the processes' numbers mean something. */
const HOLDER = 'echo; while read -r signal id; do kill -s "$signal" -- "-$id" || kill -s "$signal" "$id"; done 2>&-'

/** Bubblewrap's own first process, and the holder. */
const OWN_PROCESSES = 2

export const unavailable = (why: string): GloveboxError =>
  new GloveboxError('ERR_SANDBOX_UNAVAILABLE', 'No sandbox works on this machine.', { hint: why })

export function findPrograms(workspace: readonly string[]): Programs {
  const [bwrap, nsenter] = [findProgram('bwrap', workspace), findProgram('nsenter', workspace)]
  if (bwrap && nsenter) return { bwrap, nsenter }
  throw unavailable(`Install ${bwrap ? 'util-linux, for nsenter' : 'bubblewrap, 0.8 or later'}.`)
}

export const refusedBy = (stderr: string): GloveboxError =>
  unavailable(`It needs bubblewrap 0.8 or later, and unprivileged user namespaces. ${excerpt(stderr.trim(), 300)}`)

export const entering = (pid: number, kinds = ['--net', '--pid', '--mount']): string[] => [
  ...['--target', String(pid), '--preserve-credentials', '--user', ...kinds, '--'],
]

/** The network and process table that one group's commands share. They last as long as this process. */
export class Namespaces {
  readonly pid: number
  readonly programs: Programs
  readonly holder: ChildProcess

  private constructor(pid: number, programs: Programs, holder: ChildProcess) {
    this.pid = pid
    this.programs = programs
    this.holder = holder
  }

  static async open(programs: Programs): Promise<Namespaces> {
    const holder = spawn(programs.bwrap, [...HOLDING, '--info-fd', '3', '/bin/sh', '-c', HOLDER], {
      cwd: '/',
      env: {},
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    })
    holder.stdin.on('error', () => {})
    const [info, errors] = [text(holder.stdio[3] as Readable), text(holder.stderr)]
    const ready = await new Promise((resolve) => {
      holder.stdout.once('data', resolve).once('end', resolve)
      holder.once('error', () => resolve(undefined))
    })
    if (!ready) throw refusedBy(await errors)
    return new Namespaces(JSON.parse(await info)['child-pid'], programs, holder)
  }

  /** Runs an empty command in a sandbox with these mounts, and gives the complaint if that fails. */
  complaintAbout(mounts: string[]): string | undefined {
    const sandbox = [this.programs.bwrap, ...ISOLATION, ...systemMounts(), '--proc', '/proc', ...mounts]
    const { status, stderr } = spawnSync(
      this.programs.nsenter,
      [...entering(this.pid), ...sandbox, '/bin/sh', '-c', ':'],
      {
        encoding: 'utf8',
      },
    )
    return status === 0 ? undefined : (stderr ?? '')
  }

  /** Overlays need bubblewrap 0.11, Linux 5.11, and file systems that can lie under one. */
  mountsOverlays(): boolean {
    const { stores, caches } = findToolchains(process.env)
    return this.complaintAbout(['/usr/share', ...stores, ...caches].flatMap(throwawayLayer)) === undefined
  }

  /** `id` is the command's number in the shared process table. */
  signal(id: number, signal: NodeJS.Signals): void {
    this.holder.stdin?.write(`${signal.slice(3)} ${id}\n`)
  }

  /** Whether any confined process is running. */
  isInUse(): boolean {
    try {
      return readdirSync(`/proc/${this.pid}/root/proc`).filter((name) => /^\d+$/.test(name)).length > OWN_PROCESSES
    } catch {
      return false
    }
  }

  /** Kills every confined process. */
  close(): void {
    this.holder.stdin?.end()
  }
}
