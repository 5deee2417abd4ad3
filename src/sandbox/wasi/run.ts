import { GloveboxError } from '../../errors.ts'
import type { Bounds } from './files/reach.ts'
import { limitsOf, MAX_FOLDERS, type SomeLimits } from './limits.ts'
import { Pool } from './pool.ts'
import type { Program } from './program.ts'
import { type Finished, packed } from './protocol.ts'
import { Stdio, type Streams } from './stdio.ts'

export interface RunOptions {
  args?: string[]
  /** All of its input. Default: none. */
  input?: Uint8Array | undefined
  /** In place of `input`, and of keeping its output. */
  streams?: Streams
  /** Default: no files. */
  bounds?: Bounds | undefined
  limits?: SomeLimits
  signal?: AbortSignal | undefined
}

let pool: Pool | undefined

/** Runs a fresh instance of a program, with no network and no environment. Throws if it crashes or passes a limit. */
export async function runProgram(program: Program, options: RunOptions = {}): Promise<Finished> {
  const { args = [], input, streams, bounds, signal } = options
  if (args.some((word) => word.includes('\0')))
    throw new GloveboxError('ERR_USAGE', 'An argument holds a NUL character.')
  if (bounds && bounds.folders.length > MAX_FOLDERS) {
    throw new GloveboxError('ERR_USAGE', `A program can be granted ${MAX_FOLDERS} folders at most.`)
  }
  const limits = limitsOf(options.limits)
  const module = await program.compiled(limits.memoryBytes)
  const stdin = streams ? undefined : packed(input ? [input] : [])
  const job = { module, argv: [program.name, ...args], stdin, bounds, limits }
  return new Promise((resolve, reject) => {
    pool ??= new Pool()
    pool.submit({ job, stdio: streams && new Stdio(streams), signal, resolve, reject })
  })
}
