import { closeSync } from 'node:fs'
import { GloveboxError } from '../../errors.ts'
import { excerpt } from '../../printable.ts'
import {
  ALL_RIGHTS,
  type ArgumentsOf,
  type CallName,
  codeOf,
  FOLDER_READING,
  FOLDER_WRITING,
  RIGHT,
  type SIGNATURES,
  STREAM_RIGHTS,
} from './abi.ts'
import { Descriptors } from './descriptors.ts'
import type { Disk, Folder } from './files/disk.ts'
import { type Bounds, Reach } from './files/reach.ts'
import type { Files } from './files/walk.ts'
import { MAX_CREATED, sizeInWords } from './limits.ts'
import { GuestMemory, lengthOf } from './memory.ts'
import type { Job, Line } from './protocol.ts'
import { Input, keptOutput, type Output, streamedOutput } from './streams.ts'

/** Some of the calls. Each returns to report success, and throws a `Failure` for any other errno. */
export type Calls = { [Name in CallName]?: (guest: Guest, ...args: ArgumentsOf<(typeof SIGNATURES)[Name]>) => void }

const MAX_NOTED = 2000

const overLimit = (what: string) => new GloveboxError('ERR_SANDBOX_LIMIT', `The program was stopped: ${what}.`)

function openGrant({ disk, reach }: Files, path: string): Folder {
  const refusal = (why: string) => new GloveboxError('ERR_USAGE', `${excerpt(path, 200)} cannot be granted: ${why}.`)
  if (!reach.sees(path)) throw refusal("it is the guard's or the kernel's own")
  try {
    return { fd: disk.openRoot(path), path }
  } catch (error) {
    const code = codeOf(error)
    throw refusal(
      code === 'ELOOP' ? 'there is a symlink in its path' : `it is not a folder that can be opened (${code})`,
    )
  }
}

/** All that one run of a program has. Nothing of it outlives the run. */
export class Guest {
  readonly job: Job
  readonly memory = new GuestMemory()
  readonly descriptors = new Descriptors()
  readonly input: Input
  readonly stdout: Output
  readonly stderr: Output
  readonly startedAt = process.hrtime.bigint()
  readonly read = new Set<string>()
  readonly #roots: Folder[] = []
  #printed = 0
  #written = 0
  #created = 0

  constructor(job: Job, line: Line) {
    this.job = job
    this.input = new Input(line, job.stdin)
    this.stdout = job.stdin ? keptOutput() : streamedOutput(line, 'stdout')
    this.stderr = job.stdin ? keptOutput() : streamedOutput(line, 'stderr')
    this.descriptors.add({
      kind: 'input',
      input: this.input,
      rights: STREAM_RIGHTS | RIGHT.read,
      inheriting: 0,
      flags: 0,
    })
    for (const output of [this.stdout, this.stderr]) {
      this.descriptors.add({ kind: 'output', output, rights: STREAM_RIGHTS | RIGHT.write, inheriting: 0, flags: 0 })
    }
  }

  grant(bounds: Bounds, disk: Disk): void {
    const files = { disk, reach: new Reach(bounds) }
    for (const { path, name = path } of bounds.folders) {
      const root = openGrant(files, path)
      this.#roots.push(root)
      const rights = FOLDER_READING | (files.reach.holdsWritable(path) ? FOLDER_WRITING : 0)
      // wasi-libc drops the rights that are not inherited, so it would open for writing and fail only at the write.
      const inheriting = ALL_RIGHTS
      this.descriptors.add({
        kind: 'folder',
        ...files,
        root,
        names: [],
        preopen: Buffer.from(name),
        rights,
        inheriting,
        flags: 0,
      })
    }
  }

  print(output: Output, vectors: Uint8Array[]): number {
    const { outputBytes } = this.job.limits
    const [length, room] = [lengthOf(vectors), outputBytes - this.#printed]
    if (length > room) {
      output.write([Buffer.concat(vectors, room)])
      throw overLimit(`its output passed the limit of ${sizeInWords(outputBytes)}`)
    }
    this.#printed += length
    if (length > 0) output.write(vectors)
    return length
  }

  /** Called before the disk is touched. */
  spendWrite(bytes: number): void {
    const { writeBytes } = this.job.limits
    this.#written += Math.max(0, bytes)
    if (this.#written > writeBytes) throw overLimit(`its writes would pass the limit of ${sizeInWords(writeBytes)}`)
  }

  spendCreation(): void {
    if (++this.#created > MAX_CREATED) throw overLimit(`it made the most files and folders allowed, ${MAX_CREATED}`)
  }

  noteRead(path: string): void {
    this.read.add(this.read.size < MAX_NOTED || this.read.has(path) ? path : '/')
  }

  close(): void {
    this.descriptors.closeAll()
    for (const { fd } of this.#roots) closeSync(fd)
  }
}
