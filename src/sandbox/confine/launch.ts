import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import type { Readable } from 'node:stream'
import type { Job } from './job.ts'
import type { Layout } from './layout.ts'

/** A job, ready for one platform's sandbox. */
export interface Launch extends Job {
  layout: Layout
  env: NodeJS.ProcessEnv
  /** The command gets a pipe as descriptor 3, for a short word to its caller. */
  reports: boolean
}

export interface Ending {
  /** As a shell gives it: 128 more than the signal's number, if one ended the command. */
  status: number
  /** The signal, if it was one that this process got and passed on. */
  signal?: NodeJS.Signals | undefined
  /** What the command wrote to descriptor 3. */
  report: string
  /** What the sandbox did beyond running the command, one sentence each. */
  notes: string[]
}

const PASSED_ON: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2', 'SIGWINCH']
const MOST_REPORT_CHARS = 4096

const statusOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal]

/** Waits for a sandbox to end, giving this process's signals to `passOn` meanwhile. */
export async function attend(
  child: ChildProcess,
  passOn: (signal: NodeJS.Signals) => void,
): Promise<Omit<Ending, 'notes'>> {
  const got = new Set<NodeJS.Signals>()
  function listener(signal: NodeJS.Signals): void {
    got.add(signal)
    passOn(signal)
  }
  let report = ''
  const pipe = child.stdio[3] as Readable | null | undefined
  pipe?.setEncoding('utf8').on('data', (chunk: string) => {
    report = (report + chunk).slice(0, MOST_REPORT_CHARS)
  })
  for (const signal of PASSED_ON) process.on(signal, listener)
  try {
    // Not 'close': a process that the command left running may hold the pipe.
    const [code, signal] = await once(child, 'exit')
    await new Promise(setImmediate)
    const status: number = code ?? statusOf(signal)
    return { status, signal: [...got].find((name) => statusOf(name) === status), report }
  } finally {
    for (const signal of PASSED_ON) process.off(signal, listener)
    pipe?.destroy()
  }
}
