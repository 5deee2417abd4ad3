import type { Report, Trust } from '../scan/report.ts'
import type { AdmittedPart, Part } from './api.ts'
import { digestOf } from './digest.ts'
import { isPoisoned } from './poisoned.ts'
import type { PartOptions, PartScanner } from './scan-part.ts'
import { listingOf, WITHHELD_ITEM } from './withhold.ts'

/** One part of a result, read. */
export interface Screened extends AdmittedPart {
  report: Report
  trust: Trust
  /** Digests of what was quarantined in it. */
  flagged: string[]
  /** None of it is delivered. */
  withheld: boolean
}

export interface ScreenOptions extends PartOptions {
  withhold: boolean
  isPrompt?: boolean | undefined
  /** Digests of what a person has called a false alarm. */
  pardoned: ReadonlySet<string>
}

const MOST_ITEMS = 1000

/** Delivers a list without its quarantined items, if what is left is not quarantined too. */
async function withoutHostileItems(
  scanPart: PartScanner,
  part: Part,
  options: ScreenOptions,
): Promise<Omit<Screened, 'report'> | undefined> {
  const { items, without } = listingOf(part.value)
  if (part.base64 || items.length < 2 || items.length > MOST_ITEMS) return undefined
  const alone = { ...options, precededBy: undefined }
  const hostile = new Set<unknown>()
  for (const item of items) if ((await scanPart({ value: item }, alone)).trust === 'quarantine') hostile.add(item)
  if (hostile.size === 0 || (await scanPart({ ...part, value: without(hostile) }, alone)).trust === 'quarantine')
    return undefined

  const withheld = new Set([...hostile].filter((item) => !options.pardoned.has(digestOf(item))))
  const { value, envelope } = await scanPart({ ...part, value: without(withheld) }, alone)
  return {
    value,
    text: envelope,
    trust: withheld.size > 0 ? 'quarantine' : 'suspect',
    flagged: [...withheld].map(digestOf),
    withheld: false,
  }
}

/** Scans one part of an external result, and holds back what is quarantined if the session asks for that. */
export async function screen(scanPart: PartScanner, part: Part, options: ScreenOptions): Promise<Screened> {
  const report = await scanPart(part, options)
  const whole: Screened = {
    value: report.value,
    text: report.envelope,
    report,
    trust: report.trust,
    flagged: [],
    withheld: false,
  }
  if (options.isPrompt && !isPoisoned(report)) return { ...whole, trust: 'clean' }
  if (report.trust !== 'quarantine') return whole
  const digest = digestOf(part.value)
  if (options.pardoned.has(digest)) return { ...whole, trust: 'suspect' }
  if (!options.withhold) return { ...whole, flagged: [digest] }
  const rest = await withoutHostileItems(scanPart, part, options)
  return rest
    ? { ...rest, report }
    : { ...whole, value: WITHHELD_ITEM, text: WITHHELD_ITEM, flagged: [digest], withheld: true }
}
