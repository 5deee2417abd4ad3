import { asciiJson } from '../ascii-json.ts'
import { printable } from '../printable.ts'

/** Prints lines for a person, with every control or invisible character spelt out. */
export function print(...lines: string[]): void {
  process.stdout.write(`${printable(lines.join('\n'))}\n`)
}

export const warn = (line: string): void => void process.stderr.write(`glovebox: ${oneLine(line)}\n`)

export const printJson = (value: unknown): void => print(asciiJson(value))

/** Rows in aligned columns. No cell can start a line of its own and pose as another row. */
export function table(rows: (string | number)[][], indent = ''): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))))
  const widths: number[] = []
  for (const row of cells) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length)
  return cells.map((row) => `${indent}${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  ')}`.trimEnd())
}

/** The whole of `text` on one line. */
export const oneLine = (text: string): string => printable(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t')

/** Such as "2027-01-02 09:30:56", in local time. */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000)
  return shifted.toISOString().slice(0, 19).replace('T', ' ')
}
