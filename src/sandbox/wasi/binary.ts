// Checks a module's sections and rewrites its maxima. A worker's resource limits do not cover WebAssembly memory, and
// V8 has no other way to cap one instance. The layout is chapter 5 of the WebAssembly Core Specification.
import { GloveboxError } from '../../errors.ts'
import { own } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { NAMESPACE, SIGNATURES } from './abi.ts'
import { MAX_TABLE_ELEMENTS, MAX_TABLES, sizeInWords } from './limits.ts'

export const PAGE_BYTES = 65_536

const HEADER = Buffer.from('\0asm\x01\0\0\0', 'latin1')
const SECTION = { custom: 0, type: 1, import: 2, table: 4, memory: 5 }
const FUNCTION_TYPE = 0x60
/** Numbers, vectors, funcref, externref and exnref. The rest belong to proposals that allocate outside the memory. */
const VALUE_TYPES: Record<number, string> = {
  127: 'i',
  126: 'I',
  125: 'f',
  124: 'F',
  123: 'v',
  112: 'r',
  111: 'r',
  105: 'x',
}

export function refuse(why: string, hint?: string): never {
  throw new GloveboxError('ERR_SANDBOX_MODULE', `The module ${why}.`, hint === undefined ? {} : { hint })
}

class Reader {
  readonly #bytes: Buffer
  #at = 0

  constructor(bytes: Buffer) {
    this.#bytes = bytes
  }

  get isDone(): boolean {
    return this.#at === this.#bytes.length
  }

  byte(): number {
    return this.#bytes[this.#at++] ?? refuse('is cut short')
  }

  /** An unsigned LEB128 of at most 32 bits. */
  number(): number {
    let value = 0
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.byte()
      value += (byte & 0x7f) * 2 ** shift
      if (byte < 0x80) return value
    }
    return refuse('holds a malformed number')
  }

  /** Bytes that follow their length. */
  sized(): Buffer {
    const length = this.number()
    if (length > this.#bytes.length - this.#at) refuse('is cut short')
    this.#at += length
    return this.#bytes.subarray(this.#at - length, this.#at)
  }

  /** No list that is read here is longer in a module that V8 accepts. */
  list<T>(item: () => T, most = 1_000_000, what = 'entries in a section'): T[] {
    const length = this.number()
    if (length > most) refuse(`has too many ${what}: ${length}, where the limit is ${most}`)
    return Array.from({ length }, item)
  }
}

const leb128 = (value: number): number[] =>
  value < 0x80 ? [value] : [(value % 0x80) | 0x80, ...leb128(Math.floor(value / 0x80))]

const usesProposal = () => refuse('uses garbage-collected or typed references, which cannot be capped')

function readSignature(reader: Reader): string {
  if (reader.byte() !== FUNCTION_TYPE) usesProposal()
  const types = () => reader.list(() => VALUE_TYPES[reader.byte()] ?? usesProposal(), 1000).join('')
  return `${types()}:${types()}`
}

function checkImport(reader: Reader, signatures: string[]): void {
  const [namespace, name] = [reader.sized().toString(), reader.sized().toString()]
  const parameters = namespace === NAMESPACE && reader.byte() === 0 ? own<string>(SIGNATURES, name) : undefined
  const hint = () => `It imports ${excerpt(namespace)}.${excerpt(name)}. Build it for wasm32-wasip1.`
  if (parameters === undefined) refuse('imports something that WASI preview 1 does not have', hint())
  const expected = `${parameters}:${name === 'proc_exit' ? '' : 'i'}`
  if (signatures[reader.number()] !== expected) refuse('imports a WASI call with the wrong signature', hint())
}

/** A memory's or a table's limits again, with a maximum of at most `cap`. */
function capped(reader: Reader, cap: number, tooLarge: (initial: number) => never): number[] {
  const flags = reader.byte()
  if (flags > 1) refuse('has a shared or 64-bit memory or table')
  const initial = reader.number()
  const maximum = flags === 1 ? reader.number() : cap
  if (initial > cap) tooLarge(initial)
  return [1, ...leb128(initial), ...leb128(Math.min(maximum, cap))]
}

function cappedTable(reader: Reader): number[] {
  const type = reader.byte()
  if (VALUE_TYPES[type] !== 'r') usesProposal()
  const tooLarge = () => refuse(`has a table of more than ${MAX_TABLE_ELEMENTS} elements`)
  return [type, ...capped(reader, MAX_TABLE_ELEMENTS, tooLarge)]
}

const cappedMemory = (reader: Reader, pages: number): number[] =>
  capped(reader, pages, (initial) => {
    const [needed, limit] = [initial, pages].map((count) => sizeInWords(count * PAGE_BYTES))
    throw new GloveboxError('ERR_SANDBOX_LIMIT', `The program starts with ${needed} of memory; the limit is ${limit}.`)
  })

/** Whether the `producers` section of the tool conventions names Go's own compiler. */
export function isBuiltByGo(bytes: Buffer): boolean {
  if (!bytes.subarray(0, 8).equals(HEADER)) return false
  for (const file = new Reader(bytes.subarray(HEADER.length)); !file.isDone; ) {
    const [id, body] = [file.byte(), file.sized()]
    if (id === SECTION.custom && body.indexOf('producers') === 1) return body.includes('Go cmd/compile')
  }
  return false
}

/** The same module with its memory held to `pages`. Throws if it has anything else that could grow or reach out. */
export function cappedModule(bytes: Buffer, pages: number): Buffer {
  if (!bytes.subarray(0, 4).equals(HEADER.subarray(0, 4))) refuse('is not a WebAssembly binary')
  if (!bytes.subarray(0, 8).equals(HEADER)) refuse('is a component or of an unknown version, not WASI preview 1')
  const file = new Reader(bytes.subarray(HEADER.length))
  const pieces: Buffer[] = [HEADER]
  const seen = new Set<number>()
  let signatures: string[] = []
  while (!file.isDone) {
    const id = file.byte()
    let body = file.sized()
    // Names and debugging data are left out: nothing here reads them.
    if (id === SECTION.custom) continue
    if (seen.has(id)) refuse('repeats a section')
    seen.add(id)
    const reader = new Reader(body)
    const rewritten = (items: number[][]) =>
      reader.isDone ? Buffer.from([items.length, ...items.flat()]) : refuse('has a section of the wrong length')
    if (id === SECTION.type) signatures = reader.list(() => readSignature(reader))
    if (id === SECTION.import) reader.list(() => checkImport(reader, signatures))
    if (id === SECTION.table) body = rewritten(reader.list(() => cappedTable(reader), MAX_TABLES, 'tables'))
    if (id === SECTION.memory) body = rewritten(reader.list(() => cappedMemory(reader, pages), 1, 'memories'))
    pieces.push(Buffer.from([id, ...leb128(body.length)]), body)
  }
  return Buffer.concat(pieces)
}
