// Copies its input to its output. It is a module of its own, with no heap, since its cost is the sandbox's floor.
import { fd_read, fd_write } from './wasi_snapshot_preview1'

const BUFFER_BYTES = 32_768
/** An iovec, and then a count. */
const VECTOR = memory.data(12, 4)
const COUNT = VECTOR + 8

function point(at: usize, length: u32): void {
  store<usize>(VECTOR, at)
  store<u32>(VECTOR, length, 4)
}

for (;;) {
  point(__heap_base, BUFFER_BYTES)
  if (fd_read(0, VECTOR, 1, COUNT) !== 0) unreachable()
  const length = load<u32>(COUNT)
  if (length === 0) break
  for (let written: u32 = 0; written < length; written += load<u32>(COUNT)) {
    point(__heap_base + written, length - written)
    if (fd_write(1, VECTOR, 1, COUNT) !== 0) unreachable()
  }
}
