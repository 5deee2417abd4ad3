// The tools in tools/src, as an agent sees them. tools/src/system.ts describes how they answer.
import { randomBytes } from 'node:crypto'
import { dirname, join, relative } from 'node:path'
import * as z from 'zod/mini'
import { typeOfName } from '../../content/format.ts'
import { DEPENDENCY_FOLDERS } from '../../effects/path-tables.ts'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import { Program } from '../../sandbox/wasi/program.ts'
import { globPattern, literalPattern } from './patterns.ts'
import { type Answer, asText, type Launch, type Sandbox, type SandboxedTool, type Target } from './tool.ts'

const MAX_DEPTH = 100
const DEFAULT_LINES = 2000
/** Room for a file of 32 MiB, its edited copy and their conversions. */
const limits = { memoryBytes: 256 * 2 ** 20 }
/** A walk stops by itself after this share of its time, and so keeps what it has found. */
const WALK_SHARE = 0.7
const UNENTERED = ['.git', ...DEPENDENCY_FOLDERS.filter((name) => !name.includes('/'))].join('/')

const programs: Record<string, Promise<Program>> = {}

async function launch(sandbox: Sandbox, how: Launch, module = 'file-tools'): Promise<Answer> {
  programs[module] ??= Program.load(packageFile(`dist/${module}.wasm`))
  const { exitCode, stdout, stderr } = await sandbox.run(await programs[module], how)
  const records = asText(stderr).split('\0')
  const ofKind = (kind: string) => records.filter((it) => it.startsWith(kind)).map((it) => it.slice(kind.length))
  const read = [...new Set(ofKind('from '))].map((path) => join(targetOf(sandbox).folder, path))
  return {
    text: asText(stdout),
    isError: exitCode !== 0,
    from: read.length > 0 ? { path: read } : undefined,
    notes: ofKind('note '),
  }
}

const targetOf = ({ targets }: Sandbox): Target => targets[0] as Target

const inFolder = ({ folder }: Target, path: string): string => relative(folder, path) || '.'

function replace(sandbox: Sandbox, tool: string, input: Uint8Array, ...more: string[]): Promise<Answer> {
  const target = targetOf(sandbox)
  if (target.given.endsWith('/'))
    throw new GloveboxError('ERR_USAGE', 'That path ends in a slash, so it names no file.')
  const draft = join(dirname(target.path), `.glovebox-draft-${randomBytes(8).toString('hex')}`)
  return launch(sandbox, {
    args: [tool, inFolder(target, target.path), inFolder(target, draft), ...more],
    input,
    draft,
  })
}

function treeWords(sandbox: Sandbox, depth: number, glob: string | undefined): string[] {
  const target = targetOf(sandbox)
  const shown = join(target.given, '.')
  const budgetMs = Math.floor(sandbox.limits.timeMs * WALK_SHARE)
  return [inFolder(target, target.path), shown, depth, glob ? globPattern(glob) : '', UNENTERED, budgetMs].map(String)
}

const text = (description: string) => z.string().check(z.describe(description))
const count = (description: string, most = 2 ** 31 - 1) =>
  z.optional(z.int().check(z.minimum(1), z.maximum(most), z.describe(description)))
const flag = (description: string) => z.optional(z.boolean().check(z.describe(description)))

const path = text('Absolute, or relative to the working folder.').check(z.minLength(1), z.maxLength(4096))
const glob = z.optional(text('Only paths that fit, such as *.ts or src/**/*.{js,css}.').check(z.maxLength(500)))

const reads = { annotations: { readOnlyHint: true, openWorldHint: false }, limits, paths: wanting(false) }
const writes = { annotations: { destructiveHint: true, openWorldHint: false }, limits, paths: wanting(true) }

function wanting(writable: boolean) {
  return (args: { path: string }) => [{ given: args.path, writable }]
}

const tool = <Input extends z.ZodMiniType>(it: SandboxedTool<z.output<Input>> & { input: Input }): SandboxedTool => it

export const BUILT_IN_TOOLS: SandboxedTool[] = [
  tool({
    name: 'read',
    description: 'Gives the exact text of a file. A long file comes in parts, with a note on where the next begins.',
    input: z.strictObject({
      path,
      offset: count('The first line to give. Default: 1.'),
      limit: count(`The most lines to give. Default: ${DEFAULT_LINES}.`),
      column: count('The byte at which to start in the first line. Only for lines too long for one part.'),
    }),
    ...reads,
    async run({ offset = 1, limit = DEFAULT_LINES, column = 1 }, sandbox) {
      const target = targetOf(sandbox)
      const args = ['read', inFolder(target, target.path), offset, limit, column].map(String)
      const answer = await launch(sandbox, { args })
      // The type lets the guard find hidden text. Part of a page is still HTML, but part of a mail is no mail.
      const type = answer.isError ? undefined : typeOfName(target.path)
      const keepsType = type === 'text/html' || (type === 'message/rfc822' && answer.notes.length === 0)
      return { type: keepsType ? type : undefined, ...answer, from: { path: [target.path] } }
    },
  }),
  tool({
    name: 'write',
    description: 'Makes a file, and any missing folders above it, or replaces all of its content.',
    input: z.strictObject({ path, content: text('The whole text of the file.') }),
    ...writes,
    run: ({ content }, sandbox) => replace(sandbox, 'write', Buffer.from(content)),
  }),
  tool({
    name: 'edit',
    description:
      'Replaces exact text in a file, and changes nothing else. The text must occur once, unless replace_all.',
    input: z.strictObject({
      path,
      old_text: text('The text to replace, exactly as it is in the file.').check(z.minLength(1)),
      new_text: text('What takes its place.'),
      replace_all: flag('Replace it wherever it occurs.'),
    }),
    ...writes,
    run({ old_text, new_text, replace_all = false }, sandbox) {
      const old = Buffer.from(old_text)
      return replace(sandbox, 'edit', Buffer.concat([old, Buffer.from(new_text)]), `${old.length}`, `${replace_all}`)
    },
  }),
  tool({
    name: 'list',
    description: 'Lists a folder, or finds files by name. A folder ends in / and a symlink in @.',
    input: z.strictObject({
      path,
      depth: count('How many levels to list. Default: 1, or all with a glob.', MAX_DEPTH),
      glob,
    }),
    ...reads,
    run: ({ glob, depth = glob ? MAX_DEPTH : 1 }, sandbox) =>
      launch(sandbox, { args: ['list', ...treeWords(sandbox, depth, glob)] }),
  }),
  tool({
    name: 'search',
    description:
      'Finds the lines that match a pattern, in a file or in all text files below a folder, as path:line:text.',
    input: z.strictObject({
      path,
      pattern: text('A regular expression, without look-arounds or back-references.').check(
        z.minLength(1),
        z.maxLength(1000),
      ),
      glob,
      literal: flag('Take the pattern as plain text.'),
      ignore_case: flag('Ignore letter case.'),
    }),
    ...reads,
    run: ({ pattern, glob, literal, ignore_case = false }, sandbox) =>
      launch(sandbox, {
        args: ['search', ...treeWords(sandbox, MAX_DEPTH, glob), `${ignore_case}`],
        input: Buffer.from(literal ? literalPattern(pattern) : pattern),
      }),
  }),
  tool({
    name: 'echo',
    description: 'Gives a message back from inside the sandbox, to check that it works.',
    input: z.strictObject({ message: text('Any text.') }),
    annotations: reads.annotations,
    paths: () => [],
    run: ({ message }, sandbox) => launch(sandbox, { args: [], input: Buffer.from(message) }, 'echo'),
  }),
]
