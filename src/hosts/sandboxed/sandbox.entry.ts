// `glovebox/sandbox`: WASI programs, behind a session's guard or on their own.
export type { Grant } from '../../sandbox/wasi/files/reach.ts'
export { Program } from '../../sandbox/wasi/program.ts'
export { runProgram } from '../../sandbox/wasi/run.ts'
export { callSandboxed, type SandboxedResult, type SandboxOptions } from './call.ts'
