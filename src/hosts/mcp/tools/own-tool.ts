import type * as z from 'zod/mini'
import type { Config } from '../../../config/schema.ts'
import type { Admitted, Part, Permit } from '../../../guard/api.ts'
import type { Fields } from '../wire/json.ts'

/** What a tool gets for one call, which the guard has already allowed. */
export interface ToolContext {
  /** As it is now, so that an edit needs no restart. */
  config: Config
  /** What the session's token lets the call reach, if it has one. */
  permit: Permit | undefined
  /** Aborts when the client cancels the call. */
  signal: AbortSignal
  /** Has a further step decided as a new call of this tool. If that is refused, it throws, and the model is told. */
  decide(args: Fields): Promise<void>
  /** The only way for outside text to get into a result. If it is withheld, it throws, and the model is told. */
  admit(parts: Part[]): Promise<Admitted>
}

/** A tool that Glovebox serves itself. Its label is in `effects/labels/glovebox.ts`. */
export interface OwnTool<Args = never> {
  name: string
  description: string
  annotations: Fields
  input: z.ZodMiniType
  /** Gives the result's text. A `GloveboxError` becomes an error result: its message, without its hint. */
  run(args: Args, context: ToolContext): Promise<string>
}

/** Called once for each connection, so a tool may keep state between one client's calls. */
export type OwnToolMaker = () => OwnTool
