import { fileURLToPath } from 'node:url'

// Some arguments name files and addresses in a way that a label cannot read. These take them apart.

type Args = Record<string, unknown>

const HEADER = /^\s*\*\*\*\s*(add\s+file|update\s+file|delete\s+file|move\s+file|move\s+to):(.*)$/is

/** The files that a patch changes, in the format that both hosts took from Codex. It errs towards more. */
export function patchedFiles(patch: unknown): { files: string[]; deletes?: true } {
  const headers = String(patch ?? '')
    .split('\n')
    .flatMap((line) => {
      const [, verb, rest = ''] = HEADER.exec(line) ?? []
      return verb ? [{ verb, names: /^move\s+file/i.test(verb) ? rest.split('->') : [rest] }] : []
    })
  const files = headers.flatMap(({ names }) => names.map((name) => name.trim()))
  return { files, ...(headers.some(({ verb }) => /^(?:delete|move)/i.test(verb)) && { deletes: true }) }
}

export const withoutFileScheme = (path: string): string => (/^file:/i.test(path) ? fileURLToPath(path) : path)

/** The arguments with those that hold a path or a URL sorted into `files` and `urls`. */
export function withMediaSorted(args: Args, names: readonly string[]): Args {
  const media = names
    .flatMap((name) => args[name] ?? [])
    .map((value) => String(value).trim())
    .filter((value) => value !== '' && !/^data:/i.test(value))
    .map(withoutFileScheme)
  const isRemote = (value: string) => /^(?:[a-z][\w+.-]+:|\/\/)/i.test(value) && !value.startsWith('media:')
  const [urls, files] = [media.filter(isRemote), media.filter((value) => !isRemote(value))]
  const rest = Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)))
  return { ...rest, ...(urls.length > 0 && { urls }), ...(files.length > 0 && { files }) }
}
