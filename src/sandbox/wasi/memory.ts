import { isUtf8 } from 'node:buffer'
import { fail } from './abi.ts'
import type { WasmMemory } from './webassembly.ts'

const MAX_PATH_BYTES = 4096
/** POSIX's IOV_MAX. */
const MAX_VECTORS = 1024
/** One read or write moves no more. Programs expect short ones, and Node refuses 2 GiB. */
const MAX_TRANSFER = 2 ** 30

/** A program's memory. Every address and length is the program's choice, so each is checked before any use. */
export class GuestMemory {
  /** Absent until the instance exists, and for a module that exports none. */
  exported: WasmMemory | undefined

  /** A view, never a copy, so that no length makes the host allocate. It is good until the call returns. */
  bytes(address: number, length: number): Buffer {
    const buffer = this.exported?.buffer
    return buffer && address + length <= buffer.byteLength ? Buffer.from(buffer, address, length) : fail('EFAULT')
  }

  setU32(address: number, value: number): void {
    this.bytes(address, 4).writeUInt32LE(value)
  }

  setU64(address: number, value: bigint | number): void {
    this.bytes(address, 8).writeBigUInt64LE(BigInt(value))
  }

  path(address: number, length: number): string {
    const bytes = this.bytes(address, length)
    if (length > MAX_PATH_BYTES) fail('ENAMETOOLONG')
    if (bytes.includes(0)) fail('EINVAL')
    return isUtf8(bytes) ? bytes.toString() : fail('EILSEQ')
  }

  /** The buffers that a list of iovecs names, less the empty ones. */
  vectors(address: number, count: number): Buffer[] {
    const list = this.bytes(address, count * 8)
    if (count > MAX_VECTORS) fail('EINVAL')
    const vectors: Buffer[] = []
    let room = MAX_TRANSFER
    for (let at = 0; at < list.length; at += 8) {
      const whole = this.bytes(list.readUInt32LE(at), list.readUInt32LE(at + 4))
      const vector = whole.length > room ? whole.subarray(0, room) : whole
      room -= vector.length
      if (vector.length > 0) vectors.push(vector)
    }
    return vectors
  }
}

export const lengthOf = (vectors: Uint8Array[]): number => vectors.reduce((sum, { length }) => sum + length, 0)
