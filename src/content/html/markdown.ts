import { collapse } from './prose.ts'

/** A table being written. Each cell is the index of its first line. */
interface Table {
  rows: number[][]
  /** Whether it arranges the page, as opposed to holding data. */
  isLayout: boolean
}

/** Text that will be wrapped in marks, once it is known to be there. */
interface Span {
  from: number
  wrap: (text: string) => string
}

const MAX_PREFIX = 24

/** A fence longer than any run of backticks in the code. */
const fenceFor = (code: string, least: number): string =>
  '`'.repeat((code.match(/`+/g) ?? []).reduce((size, run) => Math.max(size, run.length + 1), least))

export function codeSpan(code: string): string {
  const fence = fenceFor(code, 1)
  return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence
}

/** Writes compact Markdown. Text is not escaped, so that a sentence reads as it does on the page. */
export class Markdown {
  readonly #lines: string[] = []
  /** What goes before each line: newlines, quote marks, list indentation and heading marks. */
  readonly #leads: string[] = []
  readonly #tables: Table[] = []
  readonly #prefixes: string[] = []
  #spans: Span[] = []
  #parts: string[] = []
  #gap = 0
  #spaced = false
  /** What the next line starts with, in place of the innermost prefix: a bullet or a number. */
  #bullet: string | undefined
  #heading = ''
  #code: string[] | undefined

  get inCode(): boolean {
    return this.#code !== undefined
  }

  text(text: string, keepsNewlines: boolean): void {
    if (this.#code) this.#code.push(text)
    else if (!keepsNewlines) this.#words(collapse(text))
    else {
      for (const [at, line] of text.split('\n').entries()) {
        if (at > 0) this.newline()
        this.#words(collapse(line))
      }
    }
  }

  space(): void {
    if (this.#code) this.#code.push(' ')
    else this.#spaced = true
  }

  /** A forced break. Two in a row make a paragraph. */
  newline(): void {
    if (this.#code) this.#code.push('\n')
    else this.break(this.#parts.length > 0 ? 1 : 2)
  }

  break(gap: 1 | 2): void {
    if (this.#code) {
      if (this.#code.at(-1)?.endsWith('\n') === false) this.#code.push('\n')
      return
    }
    if (this.#parts.length > 0) {
      // A link around several blocks is written around the first.
      const unused = this.#spans.toReversed().filter((span) => !this.#wrap(span))
      this.#spans = unused.reverse().map((span) => Object.assign(span, { from: 0 }))
      this.#addLine(this.#parts.join(''))
      this.#parts = []
    }
    if (this.#bullet === undefined) this.#gap = Math.max(this.#gap, gap)
  }

  /** Each of these opens a construct, and gives the function that closes it. */
  span(wrap: (text: string) => string): () => void {
    const span = { from: this.#parts.length, wrap }
    this.#spans.push(span)
    return () => {
      if (this.#spans.at(-1) === span && this.#spans.pop()) this.#wrap(span)
    }
  }

  heading(level: number): () => void {
    this.break(2)
    this.#heading = `${'#'.repeat(level)} `
    if (this.#tables.length > 0 && level < 3) this.#markLayout()
    return () => {
      this.break(2)
      this.#heading = ''
    }
  }

  quote(): () => void {
    return this.#indent('> ', 2)
  }

  item(bullet: string): () => void {
    const close = this.#indent(' '.repeat(bullet.length), 1)
    this.#bullet = bullet
    return () => {
      this.break(1)
      this.#bullet = undefined
      this.#gap = Math.min(this.#gap, 1)
      close()
    }
  }

  codeBlock(language: string): () => void {
    this.break(2)
    const parts: string[] = []
    this.#code = parts
    return () => {
      this.#code = undefined
      const code = parts.join('').trimEnd().replace(/^\n+/, '')
      if (!code) return
      const fence = fenceFor(code, 3)
      this.#markLayout()
      this.#push('\n\n', `${fence}${language}\n${code}\n${fence}`)
      this.break(2)
    }
  }

  table(isLayout: boolean): () => void {
    this.break(2)
    this.#markLayout()
    this.#tables.push({ rows: [], isLayout })
    return () => {
      this.break(2)
      const table = this.#tables.pop()
      if (table && !table.isLayout) this.#tabulate(table.rows.filter((row) => row.length > 0))
    }
  }

  row(): void {
    this.#tables.at(-1)?.rows.push([])
  }

  cell(columns: number): void {
    this.break(1)
    for (let column = 0; column < columns; column++)
      this.#tables
        .at(-1)
        ?.rows.at(-1)
        ?.push(column > 0 ? -1 : this.#lines.length)
  }

  finish(): string {
    this.break(1)
    return this.#lines.map((line, at) => this.#leads[at] + line).join('')
  }

  #push(lead: string, line: string): void {
    this.#leads[this.#lines.length] = this.#lines.length > 0 ? lead : lead.replace(/^\n+/, '')
    this.#lines.push(line)
  }

  #words(text: string): void {
    const [start, end] = [text.startsWith(' ') ? 1 : 0, text.endsWith(' ') ? -1 : text.length]
    const words = text.slice(start, end)
    if (words) {
      if ((this.#spaced || start > 0) && this.#parts.length > 0) this.#parts.push(' ')
      this.#parts.push(words)
    }
    if (text) this.#spaced = end < 0
  }

  /** Says whether there was text to wrap. */
  #wrap(span: Span): boolean {
    const text = this.#parts.splice(this.#parts[span.from] === ' ' ? span.from + 1 : span.from).join('')
    if (text) this.#parts.push(span.wrap(text))
    return text !== ''
  }

  #addLine(text: string): void {
    const indent = this.#prefixes.at(-1) ?? ''
    const lead = this.#bullet === undefined ? indent : indent.slice(0, -this.#bullet.length) + this.#bullet
    this.#push((this.#gap > 1 ? '\n\n' : '\n') + lead + this.#heading, text)
    this.#gap = 0
    this.#bullet = undefined
  }

  #indent(prefix: string, gap: 1 | 2): () => void {
    this.break(gap)
    const outer = this.#prefixes.at(-1) ?? ''
    this.#prefixes.push(outer.length < MAX_PREFIX ? outer + prefix : outer)
    return () => {
      this.break(gap)
      this.#prefixes.pop()
    }
  }

  #markLayout(): void {
    const table = this.#tables.at(-1)
    if (table) table.isLayout = true
  }

  /** Rewrites the lines of a table's cells as rows, if it has at least two rows and two columns of text. */
  #tabulate(starts: number[][]): void {
    const bounds = starts.flat().filter((start) => start >= 0)
    let next = 0
    const textOf = (start: number): string =>
      start < 0
        ? ''
        : this.#lines
            .slice(start, bounds[++next])
            .map((text) => text.replaceAll('|', '\\|'))
            .join(' ')
    const rows = starts.map((row) => row.map(textOf)).filter((row) => row.some(Boolean))
    const [head = [], ...body] = rows
    if (body.length === 0 || !rows.some((row) => row.filter(Boolean).length > 1)) return
    const columns = rows.reduce((most, row) => Math.max(most, row.length), 0)
    const header = Array.from({ length: columns }, (_, at) => head[at] ?? '')
    const text = [header, header.map(() => '-'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n')
    this.#lines.length = bounds[0] ?? 0
    this.#push('\n\n', text)
  }
}
