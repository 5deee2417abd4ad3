import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { packageFile } from '../../install.ts'
import { unreadable } from './file.ts'
import { type FolderJob, failure, type Outcome } from './outcome.ts'

/** A worker takes as long to start as this many small files take to scan. */
const FILES_PER_WORKER = 4

/** Regular files, in a fixed order. Links are not followed, since one can lead out of the folder or in a circle. */
function* filesIn(folder: string, onError: (folder: string, error: unknown) => void): Generator<string> {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.isFile()) yield join(folder, entry.name)
      else if (entry.isDirectory() && entry.name !== '.git') yield* filesIn(join(folder, entry.name), onError)
    }
  } catch (cause) {
    onError(folder, unreadable(folder, cause))
  }
}

/** Takes files from the shared queue until it is empty. A file that brings its worker down fails alone. */
async function work(queue: IterableIterator<string>, job: FolderJob, done: (outcome: Outcome) => Promise<void>) {
  let worker: Worker | undefined
  for (const file of queue) {
    worker ??= new Worker(packageFile('dist/scan-folder.worker.js'), { workerData: job })
    worker.postMessage(file)
    try {
      await done((await once(worker, 'message'))[0])
    } catch (error) {
      worker = undefined
      await done(failure(file, error, job.json))
    }
  }
  await worker?.terminate()
}

/** Scans every file under a folder on all cores. The exit status is the highest that any file would have had. */
export async function scanFolder(folder: string, job: FolderJob): Promise<void> {
  const tally = { clean: 0, suspect: 0, quarantine: 0, skipped: 0, failed: 0 }
  const progress = (text: string) => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`)
  const problems: Outcome[] = []
  const files = [...filesIn(folder, (path, error) => problems.push(failure(path, error, job.json)))]
  let [finished, status] = [0, 0]

  const done = async (outcome: Outcome) => {
    tally[outcome.kind]++
    status = Math.max(status, outcome.status)
    if (outcome.output) {
      progress('')
      // Waiting keeps memory flat when the reader of a pipe is slower than the scan.
      await new Promise((written) => process.stdout.write(outcome.output, written))
    }
    progress(`Scanned ${++finished} of ${files.length + problems.length}`)
  }
  for (const problem of problems) await done(problem)
  const queue = files.values()
  const workers = Math.min(availableParallelism(), Math.ceil(files.length / FILES_PER_WORKER))
  await Promise.all(Array.from({ length: workers }, () => work(queue, job, done)))

  progress('')
  const counts = Object.entries(tally).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []))
  process.stderr.write(
    `${files.length} ${files.length === 1 ? 'file' : 'files'}: ${counts.join(', ') || 'nothing to scan'}\n`,
  )
  process.exitCode = status
}
