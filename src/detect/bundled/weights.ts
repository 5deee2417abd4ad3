import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'

/** An offset in a `Weights`' memory. */
export type Pointer = number

/** The functions of kernels.c, which documents them. */
interface Kernels {
  linear(
    out: Pointer,
    input: Pointer,
    rows: number,
    inputs: number,
    outputs: number,
    weights: Pointer,
    scales: Pointer,
    bias: Pointer,
  ): void
  convolve(
    out: Pointer,
    ids: Pointer,
    tokens: number,
    table: Pointer,
    filters: number,
    weights: Pointer,
    scales: Pointer,
    bias: Pointer,
  ): void
  lookUp4(out: Pointer, ids: Pointer, count: number, width: number, table: Pointer, scales: Pointer): void
  pool(out: Pointer, input: Pointer, rows: number, width: number, count: number, size: number): void
  addAndNormalise(x: Pointer, y: Pointer, rows: number, width: number, gain: Pointer, bias: Pointer): void
  gelu(x: Pointer, count: number): void
  attend(out: Pointer, qkv: Pointer, tokens: number, width: number): void
}

// TypeScript describes this global only among the browser's.
declare const WebAssembly: {
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer }
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object, imports: object) => { exports: Kernels }
}

interface Header {
  [tensor: string]: { shape: number[]; data_offsets: [number, number] }
}

export type Linear = (out: Pointer, input: Pointer, rows: number) => void

const PAGE = 65_536
/** The kernels' own stack and statics lie below this. */
const FILE_AT = 2 * PAGE
const WORKING_BYTES = 16 * PAGE

const damaged = (name: string, cause?: unknown) =>
  new GloveboxError('ERR_DETECTOR', `The detector's file model/${name} is missing or damaged.`, {
    cause,
    hint: 'Install glovebox again.',
  })

function readIntoMemory(name: string): { memory: { buffer: ArrayBuffer }; size: number } {
  const file = openSync(packageFile(`model/${name}`), 'r')
  try {
    const memory = new WebAssembly.Memory({
      initial: Math.ceil((FILE_AT + fstatSync(file).size + WORKING_BYTES) / PAGE),
    })
    return { memory, size: readSync(file, new Uint8Array(memory.buffer, FILE_AT)) }
  } finally {
    closeSync(file)
  }
}

/** A safetensors file from `model/`, read straight into the memory of an instance of the kernels. */
export class Weights {
  readonly kernels: Kernels
  readonly #name: string
  readonly #buffer: ArrayBuffer
  readonly #header: Header
  readonly #settings: Record<string, string>
  readonly #dataAt: Pointer
  #free: Pointer

  constructor(name: string) {
    this.#name = name
    try {
      const { memory, size } = readIntoMemory(name)
      this.#buffer = memory.buffer
      const file = Buffer.from(memory.buffer, FILE_AT, size)
      const headerEnd = 8 + file.readUInt32LE(0)
      const { __metadata__: settings, ...header } = JSON.parse(file.toString('utf8', 8, headerEnd))
      this.#header = header
      this.#settings = settings
      this.#dataAt = FILE_AT + headerEnd
      this.#free = Math.ceil((FILE_AT + size) / 16) * 16
      // A file cut short would read as zeros, and a model of zeros finds nothing.
      const dataBytes = Math.max(...Object.values(this.#header).map(({ data_offsets }) => data_offsets[1]))
      if (headerEnd + dataBytes !== size) throw new RangeError('The tensors do not fill the file.')
      const module = new WebAssembly.Module(readFileSync(packageFile('model/kernels.wasm')))
      this.kernels = new WebAssembly.Instance(module, { env: { memory } }).exports
    } catch (cause) {
      throw damaged(name, cause)
    }
  }

  /** A number that training chose, such as a threshold or a size. */
  setting(name: string): number {
    const value = Number(this.#settings[name])
    if (Number.isNaN(value)) throw damaged(this.#name)
    return value
  }

  has(name: string): boolean {
    return name in this.#header
  }

  tensor(name: string): { at: Pointer; rows: number; columns: number } {
    const entry = this.#header[name]
    if (!entry) throw damaged(this.#name)
    const [rows = 1, columns = 1] = entry.shape
    return { at: this.#dataAt + entry.data_offsets[0], rows, columns }
  }

  integers(name: string): Int32Array {
    const { at, rows, columns } = this.tensor(name)
    return new Int32Array(this.#buffer, at, rows * columns)
  }

  /** Working space. Its `byteOffset` is its pointer. */
  reserve<View>(type: new (buffer: ArrayBuffer, at: Pointer, count: number) => View, count: number): View {
    const view = new type(this.#buffer, this.#free, count)
    this.#free += 4 * count
    return view
  }

  linear(name: string): Linear {
    const { at, rows: outputs, columns: inputs } = this.tensor(`${name}.weight`)
    const scales = this.tensor(`${name}.scale`).at
    const bias = this.tensor(`${name}.bias`).at
    return (out, input, rows) => this.kernels.linear(out, input, rows, inputs, outputs, at, scales, bias)
  }
}
