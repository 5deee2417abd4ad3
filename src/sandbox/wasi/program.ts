import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { GloveboxError, messageOf } from '../../errors.ts'
import { excerpt } from '../../printable.ts'
import { cappedModule, isBuiltByGo, PAGE_BYTES, refuse } from './binary.ts'
import { MAX_MODULE_BYTES, sizeInWords } from './limits.ts'
import { type WasmModule, wasm } from './webassembly.ts'

const MAX_PAGES = 65_536
const MAX_VARIANTS = 8

/** A WASI command. It is compiled once for each memory limit that it runs under. */
export class Program {
  /** Its argv[0]. */
  readonly name: string
  readonly #bytes: Buffer
  readonly #compiled = new Map<number, Promise<WasmModule>>()

  constructor(name: string, bytes: Uint8Array) {
    this.name = name
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  static async load(file: string): Promise<Program> {
    const unreadable = (cause: unknown): never => {
      throw new GloveboxError('ERR_NOT_FOUND', `${file} cannot be read.`, { cause, hint: messageOf(cause) })
    }
    const stats = await stat(file).catch(unreadable)
    if (!stats.isFile()) refuse('is not a file')
    if (stats.size > MAX_MODULE_BYTES) refuse(`is larger than ${sizeInWords(MAX_MODULE_BYTES)}`)
    return new Program(basename(file), await readFile(file).catch(unreadable))
  }

  get isGo(): boolean {
    return isBuiltByGo(this.#bytes)
  }

  compiled(memoryBytes: number): Promise<WasmModule> {
    const pages = Math.min(Math.floor(memoryBytes / PAGE_BYTES), MAX_PAGES)
    const module = this.#compiled.get(pages) ?? this.#compile(pages)
    if (this.#compiled.size > MAX_VARIANTS) this.#compiled.clear()
    this.#compiled.set(pages, module)
    return module
  }

  async #compile(pages: number): Promise<WasmModule> {
    const module = await wasm
      .compile(cappedModule(this.#bytes, pages))
      .catch((error) => refuse('is not valid WebAssembly', excerpt(messageOf(error), 300)))
    const kindOf = (wanted: string) => wasm.Module.exports(module).find(({ name }) => name === wanted)?.kind
    if (kindOf('_start') !== 'function') refuse('exports no _start function, so it is not a WASI command')
    if ((kindOf('memory') ?? 'memory') !== 'memory') refuse('exports something other than its memory as "memory"')
    return module
  }
}
