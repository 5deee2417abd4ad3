// What the data folder holds, if one was given.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { settings } from './stage.ts'

/** The documents in one of its folders, plain or gzipped. */
export function realDocuments(kind: string): Buffer[] {
  const folder = settings.data && join(settings.data, kind)
  if (!folder || !existsSync(folder)) return []
  return readdirSync(folder).map((name) => {
    const bytes = readFileSync(join(folder, name))
    return name.endsWith('.gz') ? gunzipSync(bytes) : bytes
  })
}

/** The sentences of its pages' paragraphs, in order, without those that some format would have to escape. */
export const realSentences = (): string[] =>
  realDocuments('pages')
    .flatMap((page) => page.toString().match(/<p[ >].*?<\/p>/gs) ?? [])
    .flatMap((paragraph) => paragraph.replace(/<[^>]*>/g, '').split(/(?<=[.?!])\s+/))
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter((sentence) => /^[^<>&\\{}]{20,300}[.?!]$/.test(sentence))
