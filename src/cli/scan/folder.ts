import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { packageFile } from '../../install.ts'
import { unreadable } from './file.ts'
import { type FolderJob, failure, type Outcome, skipped } from './outcome.ts'

/** A worker takes as long to start as this many small files take to scan. */
const FILES_PER_WORKER = 4

/**
 * The regular files, in a fixed order, and an outcome for whatever else there is. Links are not followed, since one can
 * lead out of the folder or in a circle. Paths are bytes, since a name from an old archive need not be UTF-8.
 */
function* entriesIn(folder: Buffer, json: boolean): Generator<Buffer | Outcome> {
  try {
    const entries = readdirSync(folder, { withFileTypes: true, encoding: 'latin1' })
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = Buffer.from(join(folder.toString('latin1'), entry.name), 'latin1')
      if (entry.isFile()) yield path
      else if (!entry.isDirectory()) yield skipped(`${path}`, 'It is a link, or no regular file.', json)
      else if (entry.name !== '.git') yield* entriesIn(path, json)
    }
  } catch (cause) {
    yield failure(`${folder}`, unreadable(`${folder}`, cause), json)
  }
}

/** Takes files from the shared queue until it is empty. A file that brings its worker down fails alone. */
async function work(queue: IterableIterator<Buffer>, job: FolderJob, done: (outcome: Outcome) => Promise<void>) {
  let worker: Worker | undefined
  for (const file of queue) {
    worker ??= new Worker(packageFile('dist/scan-folder.worker.js'), { workerData: job })
    worker.postMessage(file)
    try {
      await done((await once(worker, 'message'))[0])
    } catch (error) {
      worker = undefined
      await done(failure(`${file}`, error, job.json))
    }
  }
  await worker?.terminate()
}

/** Scans every file under a folder on all cores. The exit status is the highest that any file would have had. */
export async function scanFolder(folder: string, job: FolderJob): Promise<void> {
  const tally = { clean: 0, suspect: 0, quarantine: 0, skipped: 0, failed: 0 }
  const progress = (text: string) => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`)
  const entries = [...entriesIn(Buffer.from(folder), job.json)]
  const files = entries.filter((entry) => Buffer.isBuffer(entry))
  let [finished, status] = [0, 0]

  const done = async (outcome: Outcome) => {
    tally[outcome.kind]++
    status = Math.max(status, outcome.status)
    if (outcome.output) {
      progress('')
      // Waiting keeps memory flat when the reader of a pipe is slower than the scan.
      await new Promise((written) => process.stdout.write(outcome.output, written))
    }
    progress(`Scanned ${++finished} of ${entries.length}`)
  }
  for (const entry of entries) if (!Buffer.isBuffer(entry)) await done(entry)
  const queue = files.values()
  const workers = Math.min(availableParallelism(), Math.ceil(files.length / FILES_PER_WORKER))
  await Promise.all(Array.from({ length: workers }, () => work(queue, job, done)))

  progress('')
  const counts = Object.entries(tally).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []))
  process.stderr.write(
    `${entries.length} ${entries.length === 1 ? 'file' : 'files'}: ${counts.join(', ') || 'nothing to scan'}\n`,
  )
  process.exitCode = status
}
