import type { Config } from '../../config/schema.ts'
import { parseType, typeOfName } from '../../content/format.ts'
import type { Part } from '../../guard/api.ts'
import { scanApart } from '../../guard/scan-threads.ts'
import type { Report } from '../../scan/report.ts'
import type { ScanView } from './views.ts'

/** A file with its name and the type that the browser gave it, or pasted text with no name. */
interface Document {
  bytes: Buffer
  name: string | undefined
  type: string | undefined
}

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
    trust,
    reasons,
    concealed: passages(concealed),
    stripped: passages(stripped),
    content: shown(content, SHOWN_CHARS),
    envelope: shown(envelope, 2 * SHOWN_CHARS),
    cut,
  }
}

function partOf({ bytes, name, type }: Document): Part {
  // The browser has decoded a pasted page, so a character set that the page declares no longer holds.
  if (name === undefined) return { value: bytes.toString(), type }
  const declared = type && parseType(type).format ? type : undefined
  return { value: bytes.toString('base64'), base64: true, type: typeOfName(name) ?? declared }
}

export async function scanDocument(
  document: Document,
  { detector, limits }: Config,
  signal: AbortSignal,
): Promise<ScanView> {
  // As a file, it is kept from a remote detector unless the config says otherwise.
  const options = { detector, limits, origin: 'file', source: document.name ?? 'pasted text' } as const
  return viewOf(await scanApart({ part: partOf(document), options }, signal))
}
