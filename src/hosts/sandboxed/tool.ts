import type * as z from 'zod/mini'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import type { SandboxLimits, SomeLimits } from '../../sandbox/wasi/limits.ts'
import type { Program } from '../../sandbox/wasi/program.ts'
import type { Finished } from '../../sandbox/wasi/protocol.ts'

/** A path in a call's arguments. */
export interface Wanted {
  /** As the model wrote it. */
  given: string
  writable: boolean
}

/** Where such a path leads, and the granted folder that it lies in. */
export interface Target extends Wanted, Grant {
  folder: string
}

export interface Launch {
  args: string[]
  input?: Uint8Array | undefined
  /** One more file that it may write, to be moved over its target. It is removed if the program leaves it. */
  draft?: string
  /** It may look for its config in every folder up to the root. It finds those empty, but for the way down. */
  looksUp?: boolean
}

/** What a tool has for one call, which the guard has allowed. */
export interface Sandbox {
  /** In the order of `paths`. The first one's folder is descriptor 3. */
  targets: Target[]
  limits: SandboxLimits
  run(program: Program, launch: Launch): Promise<Finished>
}

export interface Answer {
  /** It may quote files, so the guard reads it before the model does. */
  text: string
  type?: string | undefined
  isError: boolean
  /**
   * Arguments that name the files and folders that `text` comes from. The guard judges the result by these in place
   * of the call's own, so a search of the workspace taints if it quotes the inbox inside it, and not otherwise.
   */
  from?: Record<string, string[] | true> | undefined
  /** Glovebox's own remarks, which quote nothing. */
  notes: string[]
}

/** A tool that runs in the WASI sandbox. Its label is in `effects/labels/glovebox.ts`. */
export interface SandboxedTool<Args = never> {
  name: string
  description: string
  input: z.ZodMiniType
  annotations: Record<string, unknown>
  limits?: SomeLimits | undefined
  paths(args: Args): Wanted[]
  run(args: Args, sandbox: Sandbox): Promise<Answer>
}

export const asText = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString()
