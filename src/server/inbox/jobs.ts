import type { Config } from '../../config/schema.ts'
import { parseType, typeOfName } from '../../content/format.ts'
import { FAULTS } from '../../receipts/verify.ts'
import type { Report } from '../../scan/report.ts'
import { scan } from '../../scan/scan.ts'
import { scanValue } from '../../scan/value.ts'
import { withReceipts } from './receipts.ts'
import type { ScanView, Verification } from './views.ts'

/** A file with its name and the type that the browser gave it, or pasted text with no name. */
export interface Document {
  bytes: Uint8Array
  name: string | undefined
  type: string | undefined
}

export type Job = { home: string; config: Config } & ({ kind: 'scan'; document: Document } | { kind: 'verify' })

const SHOWN_CHARS = 100_000
const SHOWN_PASSAGES = 100
const PASSAGE_CHARS = 4000

function viewOf({ trust, reasons, content, envelope, concealed, stripped }: Report): ScanView {
  let cut = false
  function shown<T extends string | unknown[]>(whole: T, most: number): T {
    cut ||= whole.length > most
    return whole.slice(0, most) as T
  }
  const passages = <T extends { text: string }>(all: T[]): T[] =>
    shown(all, SHOWN_PASSAGES).map((one) => ({ ...one, text: shown(one.text, PASSAGE_CHARS) }))
  return {
    ...{ trust, reasons, concealed: passages(concealed), stripped: passages(stripped) },
    ...{ content: shown(content, SHOWN_CHARS), envelope: shown(envelope, 2 * SHOWN_CHARS), cut },
  }
}

async function scanDocument({ bytes, name, type }: Document, { detector, limits }: Config): Promise<ScanView> {
  // As a file, it is kept from a remote detector unless the config says otherwise.
  const options = { detector, limits, origin: 'file', source: name ?? 'pasted text' } as const
  if (name !== undefined) {
    const declared = type && parseType(type).format ? type : undefined
    return viewOf(await scan(bytes, { ...options, type: typeOfName(name) ?? declared }))
  }
  // The browser has decoded a pasted page, so a character set that the page declares no longer holds.
  const text = Buffer.from(bytes).toString()
  return viewOf(await scanValue(text, { ...options, type }))
}

async function verify(job: Job): Promise<Verification> {
  const verdict = await withReceipts(job, (log) => log.verify())
  const at = Date.now()
  return verdict.ok
    ? { at, ok: true, receipts: verdict.receipts, keys: verdict.heads.map(({ key }) => key) }
    : { at, ok: false, line: verdict.line, fault: FAULTS[verdict.code] }
}

export const perform = (job: Job): Promise<ScanView | Verification> =>
  job.kind === 'scan' ? scanDocument(job.document, job.config) : verify(job)
