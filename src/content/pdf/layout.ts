import { append } from '../maps.ts'
import { pointOn, RIGHT_TO_LEFT, SPACE, type Word } from './words.ts'

/** A stretch of one line, in coordinates where the line runs left to right and the next one lies below. */
interface Run {
  text: string
  left: number
  right: number
  baseline: number
  size: number
  spaceBefore: boolean
  /** The words that it was joined from. */
  words?: Run[]
}

type Row = Run[]
type Gap = readonly [from: number, to: number]

/** In ems: a wider gap parts cells or columns. */
const GUTTER = 0.9
const MOST_COLUMNS = 8
const LETTER = /^\p{L}$/u

function runOf(word: Word): Run {
  const [cos, sin] = [Math.cos(word.angle), Math.sin(word.angle)]
  const [x, y] = pointOn(word, 0, 0)
  const left = x * cos + y * sin
  return {
    text: word.text,
    size: word.size,
    spaceBefore: word.spaceBefore,
    left,
    right: left + word.length,
    baseline: y * cos - x * sin,
  }
}

/** Adds `next` to the end of `run`. `tracking` is the gap that all letters have. */
function extend(run: Run, next: Run, tracking = 0): void {
  const spaced = next.spaceBefore || next.left - run.right - tracking > SPACE * Math.max(run.size, next.size)
  run.text += spaced ? ` ${next.text}` : next.text
  run.right = Math.max(run.right, next.right)
}

/** Joins words that were drawn one after the other, so that two texts printed over each other are not shuffled. */
function runsOf(words: Word[]): Run[] {
  const runs: Run[] = []
  for (const next of words.map(runOf)) {
    const run = runs.at(-1)
    const gap = run && (next.left - run.right) / Math.max(run.size, 1)
    if (
      run &&
      gap !== undefined &&
      gap > -0.5 &&
      gap < GUTTER &&
      Math.abs(next.baseline - run.baseline) <= run.size * 0.4
    )
      extend(run, next)
    else runs.push({ ...next, words: [] })
    runs.at(-1)?.words?.push(next)
  }
  return runs.map(untracked)
}

/** Letter-spaced text is often drawn a letter at a time. Only a gap that is wider than the usual one is a space there. */
function untracked(run: Run): Run {
  const { words = [], size } = run
  if (words.length < 6 || words.filter(({ text }) => LETTER.test(text)).length < words.length * 0.75) return run
  const gaps = words.slice(1).map(({ left }, at) => left - (words[at] as Run).right)
  const tracking = gaps.sort((a, b) => a - b)[gaps.length >> 1] as number
  if (tracking <= 0 || tracking > size / 2) return run
  const joined = { ...(words[0] as Run), words }
  for (const next of words.slice(1)) extend(joined, next, tracking)
  return joined
}

function rowsOf(runs: Run[]): Row[] {
  const rows: Row[] = []
  for (const run of runs.toSorted((a, b) => a.baseline - b.baseline)) {
    const row = rows.at(-1)
    const first = row?.[0]
    // A superscript belongs to its line, but a large initial does not pull two lines into one.
    if (
      first &&
      run.baseline - first.baseline <=
        Math.min(Math.max(first.size, run.size), Math.min(first.size, run.size) * 1.7) * 0.5
    )
      row.push(run)
    else rows.push([run])
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left))
}

/** What is left of `gaps` beside the runs of a row. */
function narrowed(gaps: Gap[], row: Row): Gap[] {
  return row.reduce(
    (open, { left, right, size }) =>
      open.flatMap((gap): Gap[] => {
        if (right <= gap[0] || left >= gap[1]) return [gap]
        const sides: Gap[] = [
          [gap[0], left],
          [right, gap[1]],
        ]
        return sides.filter(([from, to]) => to - from >= size * GUTTER * 0.75)
      }),
    gaps,
  )
}

/** Whether lines of prose lie on both sides. Short cells there make a table, which is read across. */
function partsProse(rows: Row[], [from, to]: Gap): boolean {
  const isProse = (runs: Run[]) =>
    runs.length >= 2 && runs.filter(({ text }) => text.length >= 20).length > runs.length / 2
  return (
    isProse(rows.flatMap((row) => row.findLast(({ right }) => right <= from) ?? [])) &&
    isProse(rows.flatMap((row) => row.find(({ left }) => left >= to) ?? []))
  )
}

/** Top to bottom; but where rows share a gutter between prose, one column and then the other. */
function inReadingOrder(runs: Run[], columns = 1): Row[] {
  const rows = rowsOf(runs)
  if (columns === MOST_COLUMNS) return rows
  const left = runs.reduce((least, run) => Math.min(least, run.left), Number.POSITIVE_INFINITY)
  const right = runs.reduce((most, run) => Math.max(most, run.right), Number.NEGATIVE_INFINITY)
  const middle: Gap = [left + (right - left) * 0.15, right - (right - left) * 0.15]
  const blocks: Row[][] = []
  for (let start = 0; start < rows.length; ) {
    let [end, gaps] = [start + 1, narrowed([middle], rows[start] as Row)]
    for (; end < rows.length; end++) {
      const open = narrowed(gaps, rows[end] as Row)
      if (open.length === 0) break
      gaps = open
    }
    const block = rows.slice(start, end)
    const gutter = gaps.find((gap) => partsProse(block, gap))
    const sides = gutter && [
      block.flat().filter((run) => run.left < gutter[1]),
      block.flat().filter((run) => run.left >= gutter[1]),
    ]
    if (
      sides &&
      isRightToLeft(
        block
          .flat()
          .map(({ text }) => text)
          .join(''),
      )
    )
      sides.reverse()
    blocks.push(sides ? sides.flatMap((side) => inReadingOrder(side, columns + 1)) : block)
    start = end
  }
  return blocks.flat()
}

const isRightToLeft = (text: string): boolean =>
  RIGHT_TO_LEFT.test(text) && text.split(RIGHT_TO_LEFT).length > text.split(/[A-Za-z]/).length

const reversed = (text: string): string => [...text].reverse().join('')
const RIGHT_TO_LEFT_RUN = new RegExp(`${RIGHT_TO_LEFT.source}(?:[ ,.]?${RIGHT_TO_LEFT.source})*`, 'g')

/** Glyphs are drawn from left to right whatever the script. Latin words and numbers run against an Arabic line. */
const inLogicalOrder = (line: string): string =>
  isRightToLeft(line)
    ? reversed(line).replace(/[A-Za-z\d\u0660-\u0669](?:[ -/:-@]{0,3}[A-Za-z\d\u0660-\u0669])*/g, reversed)
    : line.replace(RIGHT_TO_LEFT_RUN, reversed)

function lineOf(row: Row): string {
  // Word processors draw a superscript after the rest of its line, into a gap that was left for it.
  const hasInset = row.some(
    (run, at) => at > 0 && run.right < (row[at - 1] as Run).right && run.size < (row[at - 1] as Run).size * 0.8,
  )
  const [first, ...rest] = hasInset ? row.flatMap(({ words = [] }) => words).sort((a, b) => a.left - b.left) : row
  const line = { ...(first as Run) }
  for (const run of rest) {
    // A tab between cells keeps a table's columns apart.
    const apart = run.left - line.right > 2 * run.size
    if (apart) line.text += '\t'
    extend(
      line,
      apart
        ? { ...run, left: line.right, spaceBefore: false }
        : { ...run, spaceBefore: run.spaceBefore || run.left < line.right - run.size },
    )
  }
  return inLogicalOrder(line.text)
}

/** Words as text in reading order. Text at another angle, such as a stamp or a side note, follows the main text. */
export function layOut(words: Word[]): string {
  const directions = new Map<number, Word[]>()
  for (const word of words) {
    const direction = (Math.round((word.angle / Math.PI) * 8) + 16) % 16
    append(directions, direction, word)
  }
  const texts = [...directions.values()]
    .sort((a, b) => b.length - a.length)
    .map((group) =>
      inReadingOrder(runsOf(group))
        .map((row, at, rows) => {
          const [run, above] = [row[0] as Run, rows[at - 1]?.[0]]
          const step = above ? run.baseline - above.baseline : 0
          return `${step > run.size * 2.2 || step < 0 ? '\n' : ''}${lineOf(row)}`
        })
        .join('\n'),
    )
  // Ligatures and Arabic letter forms become the letters that they stand for.
  return texts.join('\n\n').replace(/[\ufb00-\ufdff\ufe70-\ufefc]+/g, (forms) => forms.normalize('NFKC'))
}
