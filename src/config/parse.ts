import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type * as Jsonc from 'jsonc-parser'
import { en } from 'zod/locales'
import * as z from 'zod/mini'
import { decodeText } from '../content/decode.ts'
import { GloveboxError, messageOf } from '../errors.ts'
import { parsedIfJson } from '../json.ts'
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

/** Reads a config file: JSON, with comments and trailing commas allowed. */
export function readConfig(file: string): Config {
  let text: string
  try {
    text = decodeText(readFileSync(file))
  } catch (cause) {
    throw new GloveboxError('ERR_CONFIG', `${file} cannot be read: ${messageOf(cause)}`, { cause })
  }
  const plain = parsedIfJson(text)
  return parseConfig(plain === text ? parseWithComments(text, file) : plain, file)
}

/** This parser comes in several files, which plain JSON spares a cold start. */
function parseWithComments(text: string, file: string): unknown {
  const { parse, printParseErrorCode }: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser')
  const errors: Jsonc.ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true })
  const [first] = errors
  if (!first) return value
  const line = text.slice(0, first.offset).split('\n').length
  const fault = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  throw new GloveboxError('ERR_CONFIG', `${file} is not valid JSON: ${fault} on line ${line}.`, {
    hint: 'Correct that line, or remove the file to use the defaults.',
  })
}
