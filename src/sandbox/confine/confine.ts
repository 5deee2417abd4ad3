import { realOrSame } from '../../files.ts'
import { makePrivateHome } from '../../store/private-home.ts'
import { probeBubblewrap, runInBubblewrap } from './bubblewrap.ts'
import { confinedEnvironment, OFFLINE } from './environment.ts'
import type { Job } from './job.ts'
import type { Ending, Launch } from './launch.ts'
import { layoutOf } from './layout.ts'
import { unavailable } from './namespaces.ts'
import { portsOf } from './ports.ts'
import { probeSeatbelt, runInSeatbelt } from './seatbelt.ts'

interface Sandbox {
  probe(workspace: readonly string[]): void | Promise<void>
  run(launch: Launch): Promise<Ending>
}

const SANDBOXES: Partial<Record<NodeJS.Platform, Sandbox>> = {
  linux: { probe: probeBubblewrap, run: runInBubblewrap },
  darwin: { probe: probeSeatbelt, run: runInSeatbelt },
}

const CONFINED =
  'this command ran confined: no outside network, no secrets, and no lasting writes outside the workspace or to files that steer later runs'

function sandbox(): Sandbox {
  const found = SANDBOXES[process.platform]
  if (!found) throw unavailable('Commands can be confined on Linux and macOS only.')
  return found
}

/** Throws ERR_SANDBOX_UNAVAILABLE, with the cause as its hint, unless a sandbox really works here. */
export const probeSandbox = async (workspace: readonly string[] = []): Promise<void> => sandbox().probe(workspace)

const RETRY_MS = 60_000

let probed: Promise<boolean> | undefined

/** The same as a yes or no, for a process that asks often. */
export function sandboxWorks(workspace: readonly string[]): Promise<boolean> {
  probed ??= probeSandbox(workspace).then(
    () => true,
    () => {
      // Someone may install it meanwhile.
      setTimeout(() => (probed = undefined), RETRY_MS).unref()
      return false
    },
  )
  return probed
}

/** Runs a command confined, on this process's own streams. It never runs one unconfined: without a sandbox it throws. */
export async function confine(given: Job, { reports = false } = {}): Promise<Ending> {
  const job = { ...given, cwd: realOrSame(given.cwd), workspace: given.workspace.map(realOrSame) }
  const layout = layoutOf(job)
  makePrivateHome(job.home)
  const downloads = job.installs.length > 0 ? new (await import('./installs/download.ts')).Downloads(job) : undefined
  try {
    const status = (await downloads?.fetchAll()) ?? 0
    if (status !== 0) return { status, report: '', notes: ['the download for this confined install failed'] }
    const opened = portsOf(job.home, job.workspace, 'out')
    const env = {
      ...confinedEnvironment(process.env, opened),
      // An opened port may be a registry's.
      ...((downloads || opened.length === 0) && OFFLINE),
      ...downloads?.env,
    }
    const argv = [...(downloads?.prefix ?? []), ...job.argv]
    const ending = await sandbox().run({ ...job, argv, layout, env, reports })
    return ending.status === 0 || ending.signal ? ending : { ...ending, notes: [...ending.notes, CONFINED] }
  } finally {
    downloads?.discard()
  }
}

/** Reports a confined command's notes, and ends this process as the command ended. */
export function endLike({ status, signal, notes }: Ending): void {
  for (const note of notes) process.stderr.write(`glovebox: ${note}.\n`)
  process.exitCode = status
  if (signal) process.kill(process.pid, signal)
}
