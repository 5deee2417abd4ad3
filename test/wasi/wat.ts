import { join } from 'node:path'
import loadWabt from 'wabt'
import { SIGNATURES } from '../../src/sandbox/wasi/abi.ts'
import { Program } from '../../src/sandbox/wasi/program.ts'
import { tempDir } from '../support/temp.ts'

const wabt = await loadWabt()
const FEATURES = { exceptions: true, threads: true, multi_memory: true, memory64: true, gc: true }

export const binary = (text: string) => Buffer.from(wabt.parseWat('test.wat', text, FEATURES).toBinary({}).buffer)

const IMPORTS = Object.entries(SIGNATURES).map(([name, types]) => {
  const params = [...types].map((type) => (type === 'i' ? 'i32' : 'i64')).join(' ')
  return `(import "wasi_snapshot_preview1" "${name}" (func $${name} (param ${params}) ${name === 'proc_exit' ? '' : '(result i32)'}))`
})

/** A command that imports every call. `$print` writes to a descriptor, and `$copy` copies one to standard output. */
export const command = (body: string, more = '') =>
  binary(`(module ${IMPORTS.join('\n')} (memory (export "memory") 1) ${more}
    (func $print (param $fd i32) (param $at i32) (param $length i32)
      (i32.store (i32.const 0) (local.get $at)) (i32.store (i32.const 4) (local.get $length))
      (drop (call $fd_write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))
    (func $copy (param $fd i32) (loop $more
      (i64.store (i32.const 0) (i64.const 0x0000800000008000))
      (if (call $fd_read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 12)) (then unreachable))
      (call $print (i32.const 1) (i32.const 0x8000) (i32.load (i32.const 12)))
      (br_if $more (i32.load (i32.const 12)))))
    (func $start (export "_start") (local $n i32) ${body}))`)

export const program = (body: string, more?: string) => new Program('test.wasm', command(body, more))

export const fileOf = (name: string, bytes: Uint8Array) => join(tempDir({ [name]: bytes }), name)

export const SPIN = '(loop $again (br $again))'

/** Opens `file` in descriptor 3, and exits with the errno if that fails. The descriptor is then at address 16. */
export const opening = (how: number, rights: number) => `(i32.store (i32.const 100) (i32.const 0x656c6966))
  (if (local.tee $n (call $path_open (i32.const 3) (i32.const 1) (i32.const 100) (i32.const 4) (i32.const ${how})
    (i64.const ${rights}) (i64.const 0) (i32.const 0) (i32.const 16))) (then (call $proc_exit (local.get $n))))`

export const ESBUILD = join(import.meta.dirname, '../../node_modules/@esbuild/wasi-preview1/esbuild.wasm')
