import { appendFileSync, renameSync, statSync } from 'node:fs'
import { printable } from '../printable.ts'

/** Records an event. Its fields are ids, names, counts and codes, never content. */
export type Log = (event: string, fields?: Record<string, string | number | boolean | undefined>) => void

const MAX_FILE_BYTES = 1024 * 1024

/** One JSON object a line, safe to show on a terminal. */
export const jsonLog =
  (write: (line: string) => void): Log =>
  (event, fields) => {
    const tame = (_key: string, value: unknown) => (typeof value === 'string' ? printable(value) : value)
    write(`${JSON.stringify({ time: new Date().toISOString(), event, ...fields }, tame)}\n`)
  }

/** Logs to `file`, keeping one earlier file beside it. */
export const fileLog = (file: string): Log =>
  jsonLog((line) => {
    try {
      appendFileSync(file, line, { mode: 0o600 })
      if (statSync(file).size > MAX_FILE_BYTES) renameSync(file, `${file}.1`)
    } catch {
      // The receipts are the record. A log that cannot be written must not stop the guard.
    }
  })
