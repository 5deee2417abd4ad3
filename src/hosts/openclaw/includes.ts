import { dirname, resolve } from 'node:path'
import { GloveboxError } from '../../errors.ts'
import { isRecord } from '../../json.ts'
import { settingsIn } from '../setup/syntax.ts'
import { json5 } from './json5-file.ts'

/** OpenClaw's own limit. */
const MOST_DEPTH = 10

/** As OpenClaw merges: lists are joined, and of other values the later one wins. */
function merged(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later]
  if (!isRecord(earlier) || !isRecord(later)) return later
  const changed = Object.entries(later).map(([key, value]) => [key, merged(earlier[key], value)])
  return { ...earlier, ...Object.fromEntries(changed) }
}

/** A config with each `$include` filled in, and every file that it is made of. */
export function withIncludes(root: string): { value: unknown; files: string[] } {
  const files = new Set<string>()
  function read(file: string, depth: number): unknown {
    if (depth > MOST_DEPTH) throw new GloveboxError('ERR_SETUP', `${file} includes itself, or lies too deep.`)
    files.add(file)
    const filled = (node: unknown): unknown => {
      if (Array.isArray(node)) return node.map(filled)
      if (!isRecord(node)) return node
      const { $include = [], ...rest } = node
      const parts = [$include].flat().map((name) => read(resolve(dirname(file), String(name)), depth + 1))
      const siblings = Object.entries(rest).map(([key, value]) => [key, filled(value)])
      return [...parts, ...(siblings.length > 0 ? [Object.fromEntries(siblings)] : [])].reduce(merged, {})
    }
    return filled(settingsIn(json5, file)())
  }
  return { value: read(root, 0), files: [...files] }
}
