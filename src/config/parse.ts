import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type * as Jsonc from 'jsonc-parser'
import { en } from 'zod/locales'
import * as z from 'zod/mini'
import { decodeText } from '../content/decode.ts'
import { GloveboxError, messageOf } from '../errors.ts'
import { parsedIfJson } from '../json.ts'
import { excerpt } from '../printable.ts'
import { type Config, configSchema } from './schema.ts'

const { localeError } = en()

export function parseConfig(value: unknown, where = 'The config'): Config {
  const parsed = z.safeParse(configSchema, value, { error: localeError })
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  )
  throw new GloveboxError('ERR_CONFIG', `${where} is not valid. ${faults.join('. ')}.`, {
    hint: 'Correct or remove that key. docs/config.md lists them all.',
  })
}

export const readConfig = (file: string): Config => parseConfig(readSettings(file), file)

/** Reads a file that a person wrote: JSON, with comments and trailing commas allowed, and no key given twice. */
export function readSettings(file: string): unknown {
  let text: string
  try {
    text = decodeText(readFileSync(file))
  } catch (cause) {
    throw new GloveboxError('ERR_CONFIG', `${file} cannot be read: ${messageOf(cause)}`, { cause })
  }
  const plain = parsedIfJson(text)
  // Of a key that is given twice, one goes missing, and its colon with it.
  const isWhole = plain !== text && JSON.stringify(plain).split(':').length === text.split(':').length
  return isWhole ? plain : parseWithComments(text, file)
}

/** This parser comes in several files, which plain JSON spares a cold start. */
function parseWithComments(text: string, file: string): unknown {
  const { parse, visit, printParseErrorCode }: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser')
  function refuse(fault: string, line: number, hint: string): never {
    throw new GloveboxError('ERR_CONFIG', `${file} ${fault} on line ${line + 1}.`, { hint })
  }
  const keys = new Set<string>()
  const visitor: Jsonc.JSONVisitor = {
    onObjectProperty(key, _offset, _length, line, _column, above) {
      const path = JSON.stringify([...above(), key])
      if (keys.has(path)) refuse(`gives "${excerpt(key)}" a second time`, line, 'Merge the two.')
      keys.add(path)
    },
    onError(code, _offset, _length, line) {
      const fault = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
      refuse(
        `is not valid JSON: ${fault}`,
        line,
        /escape|unicode/.test(fault) ? 'Double each backslash in a path.' : 'Correct that line.',
      )
    },
  }
  visit(text, visitor, { allowTrailingComma: true })
  return parse(text)
}
