import { excerpt, printable } from '../../printable.ts'
import { fenceIn } from '../../scan/envelope.ts'
import type { Report } from '../../scan/report.ts'

export const EXIT_STATUS = { clean: 0, suspect: 1, quarantine: 2 } as const

/** JSON on one line. `JSON.stringify` leaves C1 controls as they are, and some terminals obey them. */
export const jsonLine = (value: unknown): string =>
  `${JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`

/** Spells out what could move a terminal's cursor. Emoji, joiners and line ends stay as they are. */
const inert = (text: string): string => text.replace(/\r(?!\n)|(?![\t\r\n\f])\p{Cc}/gu, printable)

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`

export const summaryOf = ({ trust, degraded, stripped, concealed }: Report): string =>
  `${trust}${degraded ? ' (degraded)' : ''}: ${count(stripped.length, 'marker')} stripped, ${count(concealed.length, 'concealed passage')}`

export const reasonsOf = ({ reasons }: Report): string =>
  reasons
    .map(({ message, passage }) => `  ${printable(message)}${passage && ` "${excerpt(passage.trim())}"`}\n`)
    .join('')

/** Prints a report as `scan` and `fetch` do, and sets the exit status. */
export function printReport(report: Report, source: string, json = false): void {
  if (json) process.stdout.write(jsonLine(report))
  else {
    const fence = fenceIn(report.envelope)
    const unfinished = report.content !== '' && !report.content.endsWith('\n')
    const lineEnd = unfinished && (fence !== '' || process.stdout.isTTY) ? '\n' : ''
    process.stdout.write(inert(`${report.content}${lineEnd}${fence && `${fence}\n`}`))
  }
  process.stderr.write(`${excerpt(source, 200)}: ${summaryOf(report)}\n${reasonsOf(report)}`)
  process.exitCode = EXIT_STATUS[report.trust]
}
