// What passes between the pool and a worker.
import type { ErrorCode } from '../../errors.ts'
import type { Errand, ErrandResult } from './files/operations.ts'
import type { Bounds } from './files/reach.ts'
import type { SandboxLimits } from './limits.ts'
import { lengthOf } from './memory.ts'
import type { WasmModule } from './webassembly.ts'

export interface Job {
  /** Absent if it is the module of this worker's last job. */
  module: WasmModule | undefined
  argv: string[]
  /** All of the input. Absent if input and output are streams, which the worker asks for. */
  stdin: Uint8Array | undefined
  bounds: Bounds | undefined
  limits: SandboxLimits
}

export interface Finished {
  exitCode: number
  /** Empty if they went to streams. */
  stdout: Uint8Array
  stderr: Uint8Array
  /** The files that it opened to read and the folders that it listed. `/` stands for too many to name. */
  read: string[]
}

export interface Stopped {
  code: ErrorCode
  message: string
  hint?: string
}

/** What a worker can only learn from the main thread. It blocks until the answer comes. */
export interface Questions {
  /** The next input: `null` at its end, and nothing if none comes in time. */
  input(waitMs: number): Uint8Array | null | undefined
  /** Whether all output so far was taken. */
  drained(): boolean
  errand(errand: Errand): ErrandResult
}

export type Question = { [Name in keyof Questions]: [Name, ...Parameters<Questions[Name]>] }[keyof Questions]

export type FromWorker =
  | { type: 'ready' }
  | { type: 'output'; stream: 'stdout' | 'stderr'; bytes: Uint8Array }
  | { type: 'question'; question: Question }
  | ({ type: 'finished' } & Finished)
  | ({ type: 'stopped' } & Stopped)

/** A worker's line to the main thread. */
export interface Line {
  tell(message: FromWorker): void
  ask<Name extends keyof Questions>(name: Name, ...args: Parameters<Questions[Name]>): ReturnType<Questions[Name]>
}

/** A copy in a buffer of its own. A message carries the whole buffer behind a view, such as a program's memory. */
export function packed(pieces: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(lengthOf(pieces))
  let at = 0
  for (const piece of pieces) {
    bytes.set(piece, at)
    at += piece.length
  }
  return bytes
}
