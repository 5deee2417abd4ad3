import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import * as z from 'zod/mini'
import { type ModuleConfig, PLACEHOLDER } from '../../config/modules.ts'
import { FILES_READ } from '../../effects/labels/glovebox.ts'
import { own } from '../../json.ts'
import { Program } from '../../sandbox/wasi/program.ts'
import { asText, type SandboxedTool } from './tool.ts'

type Args = Record<string, string | number | boolean | undefined>

const path = z.string().check(z.minLength(1), z.maxLength(4096))
const SCHEMAS = { string: z.string(), number: z.number(), boolean: z.boolean(), read: path, write: path }

const programs = new LRUCache<string, Program>({ max: 16 })

/** Read again whenever the file changes, so that a rebuild needs no restart. */
async function programAt(file: string): Promise<Program> {
  const key = `${statSync(file, { throwIfNoEntry: false })?.ctimeMs} ${file}`
  const program = programs.get(key) ?? (await Program.load(file))
  programs.set(key, program)
  return program
}

/** A word that names an absent parameter is left out. A value is never split, or looked through for placeholders. */
function wordsOf(argv: string[], args: Args): string[] {
  const isComplete = (word: string) =>
    [...word.matchAll(PLACEHOLDER)].every(([, name = '']) => own(args, name) !== undefined)
  return argv.filter(isComplete).map((word) => word.replace(PLACEHOLDER, (_, name: string) => String(args[name])))
}

/** A module in the config, as a tool. */
export function moduleTool(name: string, module: ModuleConfig, home: string): SandboxedTool<Args> {
  const { description, argv = [], stdin, limits } = module
  const parameters = Object.entries(module.parameters ?? {})
  const fields = parameters.map(([key, { type, description, optional }]) => {
    const field: z.ZodMiniType = description
      ? (SCHEMAS[type] as z.ZodMiniType).check(z.describe(description))
      : SCHEMAS[type]
    return [key, optional ? z.optional(field) : field]
  })
  const pathsIn = (args: Args) =>
    parameters.filter(([key, { type }]) => SCHEMAS[type] === path && own(args, key) !== undefined)

  return {
    name,
    description,
    limits,
    input: z.strictObject(Object.fromEntries(fields)),
    annotations: { readOnlyHint: !parameters.some(([, { type }]) => type === 'write'), openWorldHint: false },
    paths: (args) => pathsIn(args).map(([key, { type }]) => ({ given: String(args[key]), writable: type === 'write' })),
    async run(given, { targets, run }) {
      const args: Args = {
        ...given,
        ...Object.fromEntries(pathsIn(given).map(([key], at) => [key, targets[at]?.path])),
      }
      const input = Buffer.from(stdin === undefined ? JSON.stringify(args) : String(own(args, stdin) ?? ''))
      const program = await programAt(resolve(home, module.file.replace(/^~(?=\/)/, homedir())))
      const { exitCode, stdout, stderr, read } = await run(program, { args: wordsOf(argv, args), input, looksUp: true })
      const text = [stdout, stderr].map(asText).filter(Boolean).join('\n')
      const isError = exitCode !== 0
      const from = read.length > 0 ? { [FILES_READ]: read } : undefined
      return { text, isError, from, notes: isError || !text ? [`The program exited with status ${exitCode}.`] : [] }
    },
  }
}
