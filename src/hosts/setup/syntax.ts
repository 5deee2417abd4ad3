import { readFileSync } from 'node:fs'
import { decodeText } from '../../content/decode.ts'
import { GloveboxError, messageOf } from '../../errors.ts'
import { isRecord, recordOf, stringsIn } from '../../json.ts'
import { removeValue, setValue, valueAt } from './json-file.ts'

export type Path = (string | number)[]

/** Edits to a settings file, each of which changes only the bytes of the value in question. */
export interface Syntax {
  valueAt(text: string, path: Path): unknown
  /** An index past a list's end appends. */
  setValue(text: string, path: Path, value: unknown): string
  /** Also removes each object or list that is left empty by that. */
  removeValue(text: string, path: Path): string
}

export const json: Syntax = { valueAt, setValue, removeValue }

/** The entries of a table in the config that are not switched off. */
export const enabledIn = (table: unknown): string[] =>
  Object.entries(recordOf(table)).flatMap(([name, it]) => (isRecord(it) && it.enabled !== false ? [name] : []))

/** The value at a path in a file. */
export type Settings = (...path: Path) => unknown

export function settingsIn(syntax: Syntax, file: string): Settings {
  const text = decodeText(readFileSync(file))
  return (...path) => {
    try {
      return syntax.valueAt(text, path)
    } catch (cause) {
      throw new GloveboxError('ERR_SETUP', `${file} cannot be read. ${messageOf(cause)}`, { cause })
    }
  }
}

export function addTo(syntax: Syntax, text: string, path: Path, items: readonly string[]): string {
  return items.reduce((rest, item) => {
    const list = stringsIn(syntax.valueAt(rest, path))
    return list.includes(item) ? rest : syntax.setValue(rest, [...path, list.length], item)
  }, text)
}

export function takeFrom(syntax: Syntax, text: string, path: Path, items: readonly string[]): string {
  const list = stringsIn(syntax.valueAt(text, path))
  return list.reduceRight(
    (rest, item, at) => (items.includes(item) ? syntax.removeValue(rest, [...path, at]) : rest),
    text,
  )
}

/** Adds `wanted` to a list and keeps what it added at `record`, so that undoing leaves the user's own entries. */
export function addRecorded(syntax: Syntax, text: string, list: Path, record: Path, wanted: readonly string[]): string {
  const present = stringsIn(syntax.valueAt(text, list))
  const added = wanted.filter((item) => !present.includes(item))
  return addTo(syntax, addTo(syntax, text, list, added), record, added)
}

export const takeRecorded = (syntax: Syntax, text: string, list: Path, record: Path): string =>
  syntax.removeValue(takeFrom(syntax, text, list, stringsIn(syntax.valueAt(text, record))), record)
