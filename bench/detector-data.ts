import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'

export interface Row {
  text: string
  label: string | number
  style?: string
  payload?: string
}

export const bytesOf = (file: string): Buffer =>
  file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)

export const rowsOf = (file: string): Row[] =>
  bytesOf(file)
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

/** The harmless passages of a source as one text, with no passage repeated. */
export const proseOf = (data: string, length: number, source = 'gov-reports'): string =>
  rowsOf(join(data, 'detector', `${source}.jsonl.gz`))
    .map(({ text }) => text)
    .join('\n\n')
    .slice(0, length)
