/** From the kernel's `audit.h` and each architecture's table of system calls. */
const ARCHITECTURES: Partial<Record<string, { audit: number; socket: number; keyring: number[] }>> = {
  x64: { audit: 0xc000003e, socket: 41, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, keyring: [217, 218, 219] },
}
const IO_URING_SETUP = 425
const X32_BIT = 0x40000000
const AF_VSOCK = 40

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06]
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16]
const [ALLOW, ENOSYS] = [0x7fff0000, 0x00050026]

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number]

const load = (offset: number): Instruction => [LOAD, 0, 0, offset]
const finish = (action: number): Instruction => [RETURN, 0, 0, action]
const refuseIf = (test: number, value: number): Instruction[] => [[test, 0, 1, value], finish(ENOSYS)]

/**
 * A filter for what namespaces leave shared: the kernel's keyrings, and sockets to a hypervisor. io_uring goes too,
 * since it opens sockets without passing the filter. Nothing for an architecture that is not in the table.
 */
export function seccompFilter(): Buffer | undefined {
  const calls = ARCHITECTURES[process.arch]
  if (!calls) return undefined
  const program: Instruction[] = [
    load(ARCHITECTURE),
    [IF_EQUAL, 1, 0, calls.audit],
    finish(ENOSYS),
    load(NUMBER),
    ...refuseIf(IF_AT_LEAST, X32_BIT),
    ...[...calls.keyring, IO_URING_SETUP].flatMap((call) => refuseIf(IF_EQUAL, call)),
    [IF_EQUAL, 0, 3, calls.socket],
    load(FIRST_ARGUMENT),
    ...refuseIf(IF_EQUAL, AF_VSOCK),
    finish(ALLOW),
  ]
  const words = program.flatMap(([code, ifTrue, ifFalse, operand]) => [
    code | (ifTrue << 16) | (ifFalse << 24),
    operand,
  ])
  return Buffer.from(Uint32Array.from(words).buffer)
}
