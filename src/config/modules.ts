import * as z from 'zod/mini'
import { GLOVEBOX, PARAMETER_TYPES } from '../effects/labels/glovebox.ts'
import { LIMIT_NAMES } from '../sandbox/wasi/limits.ts'

const name = z.string().check(z.regex(/^[a-z][\w-]{0,63}$/i, 'expected a name of letters, digits, _ and -'))

/** `{name}` in a word of `argv` stands for that parameter's value. */
export const PLACEHOLDER = /\{([a-z][\w-]*)\}/gi

const parameter = z.strictObject({
  type: z.enum(PARAMETER_TYPES),
  description: z.optional(z.string()),
  optional: z.optional(z.boolean()),
})

const module = z
  .strictObject({
    /** Relative to the home. */
    file: z.string().check(z.minLength(1)),
    description: z.string(),
    parameters: z.optional(z.record(name, parameter)),
    argv: z.optional(z.array(z.string())),
    /** The parameter that is its input. Default: all of them, as JSON. */
    stdin: z.optional(name),
    limits: z.optional(z.partialRecord(z.enum(LIMIT_NAMES), z.int().check(z.nonnegative()))),
  })
  .check(
    z.refine(({ parameters = {}, argv = [], stdin }) => {
      const used = argv.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, inner]) => inner))
      return [...used, stdin].every((it) => it === undefined || Object.hasOwn(parameters, it))
    }, 'argv or stdin names a parameter that is not declared'),
  )

/** The user's own WASI programs, which `glovebox mcp` serves as tools. */
export const modulesSchema = z
  .record(name, module)
  .check(
    z.refine(
      (modules) => !Object.keys(modules).some((it) => Object.hasOwn(GLOVEBOX, it)),
      'a built-in tool has that name',
    ),
  )

export type ModuleConfig = z.output<typeof module>
