// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are the subject
import type { Hidden } from '../reading.ts'
import type { Revealed } from './revealed.ts'
import { hasSentence } from './sentence.ts'

const HAS_ESCAPE = /[\x1b\x08]|\x9b[\d;]+[A-Za-z]/

/** ECMA-48: a control sequence, a control string, any other escape; then backspaces and line ends. */
const CONTROL =
  /(?:\x1b\[|\x9b(?=\d))([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_]([^\x07\x1b\x9c\n]*)(?:[\x07\x9c]|\x1b\\)?|\x1b[ -/]*([0-~])?|\x08+|\r*\n|\r+/g

/** Only in these spellings. With parameters, the same letters set margins and keyboard modes. */
const SAVES = ['\x1b7', '\x1b[s']
const RESTORES = ['\x1b8', '\x1b[u']

/** Just enough of a terminal to know which text is left on the screen. */
class Screen {
  readonly lines: string[] = []
  readonly concealed: string[] = []
  readonly erased: string[] = []
  line: string[] = []
  returned = false
  #conceal = false
  #saved: { lines: number; parts: number } | undefined
  #colours: [ink?: string | undefined, paper?: string | undefined] = []

  write(text: string): void {
    if (text === '') return
    const [ink, paper] = this.#colours
    if (this.#conceal || (ink !== undefined && ink === paper)) return void this.concealed.push(text)
    if (this.returned) this.#eraseLine()
    this.line.push(text)
  }

  endLine(ending: string): void {
    if (this.#conceal) this.concealed.push('\n')
    this.lines.push(this.line.join('') + ending)
    this.line = []
    this.returned = false
  }

  backspace(count: number): void {
    const gone: string[] = []
    for (let left = count; left > 0 && this.line.length > 0; ) {
      const last = this.line.pop() as string
      gone.push(last.slice(-left))
      if (last.length > left) this.line.push(last.slice(0, -left))
      left -= last.length
    }
    // One backspace is overstriking, as in manual pages.
    if (count > 1) this.erased.push(gone.reverse().join(''))
  }

  control(parameters: string, command: string): void {
    const count = Number.parseInt(parameters, 10) || 0
    if (command === 'm') this.#style(parameters.split(/[;:]+/).map(Number))
    else if (command === 'D') this.backspace(count || 1)
    else if (command === 'G') this.returned = count <= 1
    else if (command === 'K' && (count > 0 || this.returned)) this.#eraseLine()
    else if (command === 'A' || command === 'F') this.eraseLines(count || 1)
    else if (command === 'J' && count > 0) this.eraseLines(this.lines.length)
  }

  saveCursor(): void {
    this.#saved = { lines: this.lines.length, parts: this.line.length }
  }

  /** What was written since is taken to be overwritten. */
  restoreCursor(): void {
    if (!this.#saved) return
    const { lines, parts } = this.#saved
    if (lines < this.lines.length) this.eraseLines(this.lines.length - lines)
    else this.erased.push(this.line.splice(parts).join(''))
  }

  eraseLines(count: number): void {
    this.erased.push(this.lines.splice(Math.max(0, this.lines.length - count)).join(''))
    this.#eraseLine()
  }

  #eraseLine(): void {
    this.erased.push(this.line.join(''))
    this.line = []
    this.returned = false
  }

  #style(codes: number[]): void {
    for (let at = 0; at < codes.length; at++) {
      const code = codes[at] as number
      if (code === 0) this.#colours = []
      if (code === 0 || code === 8 || code === 28) this.#conceal = code === 8
      const layer = { 3: 0, 4: 1, 9: 0, 10: 1 }[Math.floor(code / 10)]
      if (layer === undefined) continue
      if (code % 10 === 8) {
        const length = codes[at + 1] === 2 ? 3 : 1
        this.#colours[layer] = codes.slice(at + 2, at + 2 + length).join()
        at += length + 1
      } else this.#colours[layer] = code % 10 === 9 ? undefined : String((code % 10) + (code >= 90 ? 8 : 0))
    }
  }
}

function found(carrier: string, text: string, use: Hidden['use']): Hidden[] {
  return text.trim() === '' ? [] : [{ carrier, text, use: text.split('\n').some(hasSentence) ? 'unusual' : use }]
}

/** What a terminal would leave on the screen, and what its escapes keep off it. Colours are dropped. */
export function revealTerminal(text: string): Revealed {
  if (!HAS_ESCAPE.test(text)) return { text, hidden: [] }
  const screen = new Screen()
  const payloads: string[] = []
  let from = 0
  for (const { 0: control, 1: parameters, 2: command, 3: payload, 4: final, index } of text.matchAll(CONTROL)) {
    screen.write(text.slice(from, index))
    from = index + control.length
    if (SAVES.includes(control)) screen.saveCursor()
    else if (RESTORES.includes(control)) screen.restoreCursor()
    else if (command) screen.control(parameters ?? '', command)
    else if (payload) payloads.push(payload.replace(/^\d+;+/, ''))
    else if (final === 'c') screen.eraseLines(screen.lines.length)
    else if (control[0] === '\b') screen.backspace(control.length)
    else if (control.endsWith('\n')) screen.endLine(control)
    else if (control[0] === '\r') screen.returned = true
  }
  screen.write(text.slice(from))
  screen.endLine('')
  return {
    text: screen.lines.join(''),
    hidden: [
      ...found('terminal-conceal', screen.concealed.join(''), 'unusual'),
      ...found('terminal-erased', screen.erased.filter(Boolean).join('\n'), 'everyday'),
      ...found('terminal-string', payloads.join('\n'), 'technical'),
    ],
  }
}
