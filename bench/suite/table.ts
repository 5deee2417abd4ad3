// A part's output: a Markdown table, a row at a time, and its bars, which the leader prints at the end.
import { inTurns, type Rounds } from '../measure.ts'

export interface Bar {
  met: boolean
  line: string
}

export interface Figure {
  what: string
  through: string
  ours: number
  /** The floor or the peer, and its figure. */
  beside: string
  theirs: number
  unit?: string
}

/** A negative width sets a column to the right. */
const COLUMNS = { What: 48, Through: 9, Glovebox: -10, 'Floor or peer': 34, Theirs: -10, Ratio: -7 }

export const figure = (value: number): string =>
  value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })

export const sizeOf = (bytes: number): string =>
  bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${figure(bytes / 1e3)} KB` : `${figure(bytes / 1e6)} MB`

function printCells(cells: string[]): void {
  const padded = Object.values(COLUMNS).map((width, at) =>
    width < 0 ? cells[at]?.padStart(-width) : cells[at]?.padEnd(width),
  )
  console.log(`| ${padded.join(' | ')} |`)
}

let hasHeader = false

export function row({ what, through, ours, beside, theirs, unit = 'ms' }: Figure): void {
  if (!hasHeader) {
    printCells(Object.keys(COLUMNS))
    printCells(Object.values(COLUMNS).map((width) => (width < 0 ? ':'.padStart(-width, '-') : '-'.repeat(width))))
    hasHeader = true
  }
  const [our, their] = [ours, theirs].map((value) => `${figure(value)} ${unit}`) as [string, string]
  printCells([what, through, our, beside, their, `${figure(ours / theirs)}×`])
}

/** One named way to do the work. */
type Contender<Input> = Record<string, (input: Input) => unknown>

/** Times Glovebox through one interface, in turns with its floor or peer, and prints the row. */
export async function compare<Input = never>(
  what: string,
  glovebox: Contender<Input>,
  other: Contender<Input>,
  rounds?: Rounds<Input>,
): Promise<Figure> {
  const times = await inTurns({ ...glovebox, ...other }, rounds)
  const [[through, ours], [beside, theirs]] = Object.entries(times) as [[string, number], [string, number]]
  const result = { what, through, ours, beside, theirs }
  row(result)
  return result
}

export function bar(what: string, value: number, most: number, unit: string): void {
  const line = `${what}: ${figure(value)}${unit}; the bar is ${figure(most)}`
  process.send?.({ met: value <= most, line } satisfies Bar)
}

/** A bar on the worst ratio among these figures. */
export function ratioBar(what: string, figures: Figure[], most: number): void {
  const worst = Math.max(...figures.map(({ ours, theirs }) => ours / theirs))
  bar(what, worst, most, ` times ${figures[0]?.beside}`)
}
