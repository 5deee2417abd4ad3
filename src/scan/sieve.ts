import { plainReading } from '../content/absorb.ts'
import { decodeText } from '../content/decode.ts'
import { checkSize, type Format, parseType } from '../content/format.ts'
import { guessFormat } from '../content/guess.ts'
import { isJson, jsonStrings } from '../content/json.ts'
import { read } from '../content/readers.ts'
import type { Hidden, ReadContext, Reading } from '../content/reading.ts'
import { reveal } from '../content/text/reveal.ts'
import { limitsWith } from '../limits.ts'
import { type Stripped, stripMarkers } from './markers.ts'
import type { ScanOptions } from './report.ts'

/** JSON in a string in JSON, or a mail attached to a mail. Deeper than this, text is not unpacked further. */
const DEEPEST_NESTING = 12

/** Takes one input apart. Each method gives back the visible, marker-free text, and keeps what it took out. */
export class Sieve {
  /** Every visible text, and the keys of JSON. */
  readonly visible: string[] = []
  readonly keys = new Set<string>()
  readonly hidden: Hidden[] = []
  readonly stripped: (Stripped & { wasHidden: boolean })[] = []
  readonly unread = new Set<string>()
  readonly links = new Set<string>()
  /** Formats that were guessed for a string and rewrote it, which the envelope must own up to. */
  readonly converted = new Set<Format>()
  splitWords: string | undefined
  readonly #context: Omit<ReadContext, 'readPart'>

  constructor({ limits, source, loadStyleSheet }: ScanOptions) {
    this.#context = { limits: limitsWith(limits), source: source?.toString(), loadStyleSheet }
  }

  checkSize(input: string | Uint8Array, format: Format): void {
    checkSize(Buffer.byteLength(input), format, this.#context.limits)
  }

  /** A whole input of a known format. */
  async document(input: string | Uint8Array, format: Format, charset?: string, depth = 0): Promise<string> {
    this.checkSize(input, format)
    if (format === 'json') {
      const text = decodeText(input, charset)
      const cleaned = await this.json(text, depth)
      // With comments, a stray comma or its end cut off, it has text between its strings too.
      return isJson(text) ? cleaned : this.#show(cleaned)
    }
    const { visible, hidden, unread, links } = await this.#read(input, format, charset, depth)
    for (const piece of hidden) this.#hide(piece)
    for (const why of unread) this.unread.add(why)
    for (const link of links) this.links.add(link)
    return this.#show(visible)
  }

  /** A string that came with no type. It is a promise only if a reader is needed, since most strings need none. */
  string(text: string, depth = 0): string | Promise<string> {
    const format = depth < DEEPEST_NESTING ? guessFormat(text) : 'text'
    if (format === 'text') return this.#show(text)
    if (format !== 'json' && format !== 'markdown') this.converted.add(format === 'mail' ? 'mail' : 'html')
    return format === 'json' ? this.json(text, depth + 1) : this.document(text, format, undefined, depth + 1)
  }

  /** The strings of JSON. Only those that change are written anew. */
  async json(source: string, depth = 0): Promise<string> {
    const names = new Map<string, string>()
    let copies = 1
    let taken: Set<string> | undefined
    const rename = (key: string): string => {
      let name = this.#clean(key, false)
      if (name !== key) {
        // Two keys that differ only in what was taken out must not become one.
        taken ??= new Set([...jsonStrings(source)].flatMap(({ value, isKey }) => (isKey ? value : [])))
        for (const base = name; taken.has(name); ) name = `${base} (${++copies})`
        taken.add(name)
      }
      names.set(key, name)
      this.keys.add(name)
      return name
    }
    let [result, from] = ['', 0]
    for (const { start, end, value, isKey } of jsonStrings(source)) {
      const pending = isKey ? (names.get(value) ?? rename(value)) : this.string(value, depth)
      const text = typeof pending === 'string' ? pending : await pending
      if (text === value) continue
      result += source.slice(from, start) + JSON.stringify(text)
      from = end
    }
    return result + source.slice(from)
  }

  #read(
    input: string | Uint8Array,
    format: Exclude<Format, 'json'>,
    charset: string | undefined,
    depth: number,
  ): Promise<Reading> {
    const readPart: ReadContext['readPart'] = async (part, type) => {
      const inner = parseType(type)
      if (!inner.format || depth >= DEEPEST_NESTING) return undefined
      if (inner.format === 'json') return plainReading(await this.document(part, 'json', inner.charset, depth + 1))
      this.checkSize(part, inner.format)
      return this.#read(part, inner.format, inner.charset, depth + 1)
    }
    return read(input, format, { charset, readPart, ...this.#context })
  }

  #show(text: string): string {
    const clean = this.#clean(text, false)
    this.visible.push(clean)
    return clean
  }

  #hide(piece: Hidden): void {
    const text = this.#clean(piece.text, true).trim()
    if (text !== '') this.hidden.push({ ...piece, text })
  }

  #clean(text: string, wasHidden: boolean): string {
    const revealed = reveal(text)
    // Decoded text is shorter and has lost one carrier, so this recursion is shallow.
    for (const piece of revealed?.hidden ?? []) this.#hide(piece)
    this.splitWords ??= revealed?.splitWords
    const stripped: Stripped[] = []
    const clean = stripMarkers(revealed?.text ?? text, stripped)
    for (const marker of stripped) this.stripped.push({ ...marker, wasHidden })
    return clean
  }
}
