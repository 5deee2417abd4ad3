import { readFileSync } from 'node:fs'
import { en } from 'zod/locales'
import * as z from 'zod/mini'
import { GloveboxError, messageOf } from '../errors.ts'
import { type Config, configSchema } from './schema.ts'

const { localeError } = en()

export function parseConfig(value: unknown, where = 'The config'): Config {
  const parsed = z.safeParse(configSchema, value, { error: localeError })
  if (parsed.success) return parsed.data
  throw new GloveboxError('ERR_CONFIG', `${where} is not valid.`, { hint: z.prettifyError(parsed.error) })
}

export function readConfig(file: string): Config {
  let value: unknown
  try {
    value = JSON.parse(readFileSync(file, 'utf8'))
  } catch (cause) {
    throw new GloveboxError('ERR_CONFIG', `${file} cannot be read.`, { cause, hint: messageOf(cause) })
  }
  return parseConfig(value, file)
}
