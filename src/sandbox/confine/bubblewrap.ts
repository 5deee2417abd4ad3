import { spawn } from 'node:child_process'
import { closeSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Duplex } from 'node:stream'
import { textIn } from '../../files.ts'
import { safeDotfiles } from './dotfiles.ts'
import { groupFolder } from './job.ts'
import { visitKeeper } from './keeper-link.ts'
import { attend, type Ending, type Launch } from './launch.ts'
import { mountsOf } from './mounts.ts'
import { entering, findPrograms, ISOLATION, Namespaces, refusedBy } from './namespaces.ts'
import { openExactly } from './open-exactly.ts'
import { seccompFilter } from './seccomp.ts'
import { findToolchains } from './toolchains.ts'

const UNSWEPT = 'the sandbox was cut off, so the workspace was not checked for new steering files'

const O_CLOEXEC = 0o2000000

/** A descriptor that our own caller left open could be a socket of the host's, and would pass into the sandbox. */
function closeInheritedDescriptors(): void {
  for (const fd of readdirSync('/proc/self/fdinfo').map(Number)) {
    const flags = /^flags:\s*(\d+)/m.exec(textIn(`/proc/self/fdinfo/${fd}`) ?? '')?.[1]
    if (fd > 2 && flags && !(Number.parseInt(flags, 8) & O_CLOEXEC)) closeSync(fd)
  }
}

/** Not at the pipe's end: nsenter holds it open. It never comes if bubblewrap fails, which says why on stderr. */
function commandId(info: Duplex): Promise<number> {
  let said = ''
  return new Promise((resolve) =>
    info.on('data', (chunk) => {
      said += chunk
      const id = /"child-pid": (\d+)\D/.exec(said)?.[1]
      if (id) resolve(Number(id))
    }),
  )
}

/** Throws unless a sandbox can be made inside a group's namespaces, as for a real command. */
export async function probeBubblewrap(workspace: readonly string[]): Promise<void> {
  const namespaces = await Namespaces.open(findPrograms(workspace))
  const complaint = namespaces.complaintAbout([])
  namespaces.close()
  if (complaint !== undefined) throw refusedBy(complaint)
}

export async function runInBubblewrap({ argv, cwd, home, group, layout, env, reports }: Launch): Promise<Ending> {
  const roots = layout.roots.map(({ path }) => path)
  const programs = findPrograms(roots)
  const folder = groupFolder(home, group)
  closeInheritedDescriptors()
  const visit = await visitKeeper(home, folder, layout, programs)

  const stdio: ('inherit' | 'ignore' | 'pipe' | number)[] = [
    'inherit',
    'inherit',
    'inherit',
    reports ? 'pipe' : 'ignore',
  ]
  const inputs = new Map<number, string | Buffer>()
  const descriptor = (source: 'pipe' | number) => stdio.push(source) - 1
  function feed(data: string | Buffer): string {
    const at = descriptor('pipe')
    inputs.set(at, data)
    return String(at)
  }

  let ending: Omit<Ending, 'notes'>
  let notes: string[] | undefined
  try {
    const [filter, info] = [seccompFilter(), descriptor('pipe')]
    const options = [
      ...ISOLATION,
      ...(filter ? ['--seccomp', feed(filter)] : []),
      ...mountsOf({
        layout,
        home,
        protection: visit.protection,
        overlays: visit.overlays,
        scratch: join(folder, 'tmp'),
        toolchains: findToolchains(env, roots),
        dotfiles: safeDotfiles(roots).flatMap(([name, text]) => ['--file', feed(text), join(homedir(), name)]),
        hold: (path) => String(descriptor(openExactly(path))),
      }),
      // Set for the command alone: LD_LIBRARY_PATH, say, may name a folder of the workspace.
      ...Object.entries({ ...env, TMPDIR: '/tmp' }).flatMap(([name, value]) => ['--setenv', name, value ?? '']),
      ...['--chdir', cwd, '--info-fd', String(info)],
    ]
    // The shell gives the usual 126 and 127 for a program that cannot be run.
    const command = ['/bin/sh', '-c', 'exec "$@"', 'glovebox', ...argv]
    const sandbox = [programs.bwrap, '--args', feed(`${options.join('\0')}\0`), ...command]
    const child = spawn(programs.nsenter, [...entering(visit.pid), ...sandbox], { env: {}, stdio, detached: true })
    const pipe = (at: number) => (child.stdio[at] as Duplex).on('error', () => {})
    for (const [at, data] of inputs) pipe(at).end(data)
    const started = commandId(pipe(info)).then((id) => visit.tell({ type: 'started', id }))
    ending = await attend(child, (signal) => void started.then(() => visit.tell({ type: 'signal', signal })))
    for (const stream of child.stdio) stream?.destroy()
  } finally {
    for (const source of stdio) if (typeof source === 'number') closeSync(source)
    notes = await visit.leave()
  }
  return { ...ending, notes: notes ?? [UNSWEPT] }
}
