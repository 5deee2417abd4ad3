import type { Writable } from 'node:stream'
import { LONGEST_TIMER_MS } from '../../time.ts'
import { packed } from './protocol.ts'

export interface Streams {
  /** Not touched unless the program reads. */
  stdin: AsyncIterable<Uint8Array>
  stdout: Writable
  stderr: Writable
}

/** The main thread's end of a program's streams. */
export class Stdio {
  readonly #streams: Streams
  #chunks: AsyncIterator<Uint8Array> | undefined
  #next: Promise<Uint8Array | null> | undefined
  #drained = Promise.resolve(true)

  constructor(streams: Streams) {
    this.#streams = streams
  }

  async input(waitMs: number): Promise<Uint8Array | null | undefined> {
    this.#chunks ??= this.#streams.stdin[Symbol.asyncIterator]()
    this.#next ??= this.#chunks.next().then(({ done, value }) => (done ? null : packed([value])))
    let timer: NodeJS.Timeout | undefined
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), Math.min(waitMs, LONGEST_TIMER_MS)).unref()
    })
    const chunk = await Promise.race([this.#next, late]).finally(() => clearTimeout(timer))
    if (chunk !== undefined) this.#next = undefined
    return chunk
  }

  output(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
    const written = new Promise<boolean>((resolve) => this.#streams[stream].write(bytes, (error) => resolve(!error)))
    this.#drained = this.#drained.then(async (ok) => ok && written)
  }

  drained(): Promise<boolean> {
    return this.#drained
  }
}
