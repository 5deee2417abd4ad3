// Compiles a regular expression to a program for regex.ts. Jumps are relative, so a piece can be copied as it is.
import { fail } from './system'

export enum Op {
  Character,
  /** Goes both to the next step and to `jump`. */
  Fork,
  Jump,
  LineStart,
  LineEnd,
  WordEdge,
  NoWordEdge,
}

export class Step {
  op: Op = Op.Character
  jump: i32 = 0
  /** Pairs of a lowest and a highest code point. */
  ranges: i32[] = []
  negated: bool = false
}

const MAX_STEPS = 4000
const MAX_NESTING = 50
const LAST_CODE_POINT = 0x10ffff

const DIGITS: i32[] = [48, 57]
const SPACES: i32[] = [9, 13, 32, 32, 160, 160]
/** Letters of every script count, and the punctuation and symbols between them do not. */
export const WORD: i32[] = [48, 57, 65, 90, 95, 95, 97, 122, 0xc0, 0xd6, 0xd8, 0xf6, 0xf8, 0x1fff, 0x3040, 0xd7ff]

function outside(ranges: i32[]): i32[] {
  const rest: i32[] = [0]
  for (let at = 0; at < ranges.length; at++) rest.push(ranges[at] + (at % 2 === 0 ? -1 : 1))
  rest.push(LAST_CODE_POINT)
  return rest
}

const step = (op: Op, jump: i32 = 0): Step[] => [{ op, jump }]

function invalid(why: string): void {
  fail(`The pattern is not a supported regular expression: ${why}. To find it as it is, set literal.`)
}

const sized = (steps: Step[]): Step[] => {
  if (steps.length > MAX_STEPS) invalid('it is too large')
  return steps
}

class Parser {
  readonly source: string
  at: i32 = 0

  constructor(source: string) {
    this.source = source
  }

  get isDone(): bool {
    return this.at >= this.source.length
  }

  sees(text: string): bool {
    return !this.isDone && this.source.startsWith(text, this.at)
  }

  takes(text: string): bool {
    if (!this.sees(text)) return false
    this.at += text.length
    return true
  }

  next(): i32 {
    if (this.isDone) invalid('it ends too early')
    const point = this.source.codePointAt(this.at)
    this.at += point > 0xffff ? 2 : 1
    return point
  }

  choice(depth: i32): Step[] {
    if (depth > MAX_NESTING) invalid('it is nested too deeply')
    let steps = this.sequence(depth)
    while (this.takes('|')) {
      const other = this.sequence(depth)
      steps = sized([step(Op.Fork, steps.length + 2), steps, step(Op.Jump, other.length + 1), other].flat())
    }
    return steps
  }

  sequence(depth: i32): Step[] {
    let steps: Step[] = []
    while (!this.isDone && !this.sees('|') && !this.sees(')'))
      steps = sized(steps.concat(this.repeated(this.atom(depth))))
    return steps
  }

  atom(depth: i32): Step[] {
    if (this.takes('(')) {
      if (this.takes('?') && !this.takes(':')) invalid('there are no flags, named groups or look-arounds')
      const group = this.choice(depth + 1)
      if (!this.takes(')')) invalid('a ( is not closed')
      return group
    }
    if (this.sees('*') || this.sees('+') || this.sees('?')) invalid('there is nothing to repeat')
    if (this.takes('^')) return step(Op.LineStart)
    if (this.takes('$')) return step(Op.LineEnd)
    if (this.takes('\\b')) return step(Op.WordEdge)
    if (this.takes('\\B')) return step(Op.NoWordEdge)
    if (this.takes('.')) return [{ negated: true }]
    return this.takes('[') ? this.set() : [{ ranges: this.character() }]
  }

  set(): Step[] {
    const negated = this.takes('^')
    let ranges: i32[] = []
    do {
      if (this.sees('[:')) invalid('there are no POSIX classes')
      const first = this.character()
      if (first.length === 2 && first[0] === first[1] && !this.sees('-]') && this.takes('-'))
        first[1] = this.character()[0]
      if (first[0] > first[1]) invalid('a range runs backwards')
      ranges = ranges.concat(first)
    } while (!this.takes(']'))
    return [{ ranges, negated }]
  }

  character(): i32[] {
    const isEscaped = this.takes('\\')
    const point = this.next()
    const name = String.fromCodePoint(point)
    const lower = String.fromCodePoint(point | 0x20)
    const isLetterOrDigit = u32((point | 0x20) - 97) < 26 || u32(point - 48) < 10
    if (!isEscaped || !isLetterOrDigit) return [point, point]
    if (name === 't') return [9, 9]
    if (!'dsw'.includes(lower)) invalid(name === 'n' ? 'a match lies within one line' : `\\${name} is not known`)
    const ranges = lower === 'd' ? DIGITS : lower === 's' ? SPACES : WORD
    return name === lower ? ranges : outside(ranges)
  }

  /** Gives -1 if there are no digits. */
  number(): i32 {
    let value = -1
    while (u32(this.source.charCodeAt(this.at) - 48) < 10)
      value = min(10 * max(value, 0) + this.next() - 48, MAX_STEPS + 1)
    return value
  }

  /** The fewest and most repeats, with -1 for no end. A brace that opens no count is an ordinary character. */
  count(): i32[] | null {
    if (this.takes('*')) return [0, -1]
    if (this.takes('+')) return [1, -1]
    if (this.takes('?')) return [0, 1]
    const start = this.at
    const fewest = this.takes('{') ? this.number() : -1
    const most = this.takes(',') ? this.number() : fewest
    if (fewest >= 0 && this.takes('}')) return [fewest, most]
    this.at = start
    return null
  }

  repeated(piece: Step[]): Step[] {
    const count = this.count()
    if (!count) return piece
    // Laziness changes where a match ends, and not whether there is one.
    this.takes('?')
    const most = count[1]
    if (most >= 0 && most < count[0]) invalid('a count runs backwards')
    const pieces: Step[][] = []
    if (max(count[0], most) * piece.length > MAX_STEPS) invalid('it is too large')
    for (let n = 0; n < max(count[0], most); n++) {
      if (n >= count[0]) pieces.push(step(Op.Fork, piece.length + 1))
      pieces.push(piece)
    }
    if (most < 0) pieces.push([step(Op.Fork, piece.length + 2), piece, step(Op.Jump, -piece.length - 1)].flat())
    return pieces.flat()
  }
}

/** Running off the end of the program is a match. */
export function compile(source: string): Step[] {
  const parser = new Parser(source)
  const steps = parser.choice(0)
  if (!parser.isDone) invalid('a ) closes nothing')
  return steps
}
