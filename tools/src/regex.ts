// Runs every path through a pattern at once (Thompson, 1968), so no pattern takes more than linear time in the text.
import { casemap } from 'util/casemap'
import { compile, Op, Step, WORD } from './pattern'

/** Stands for the character before a line's start or after its end. */
const EDGE = -1
/** Stands for any character, so that every condition holds. */
const UNKNOWN = -2

function isAmong(point: i32, ranges: i32[]): bool {
  for (let at = 0; at < ranges.length; at += 2) if (point >= ranges[at] && point <= ranges[at + 1]) return true
  return false
}

function holds(op: Op, before: i32, after: i32): bool {
  if (before === UNKNOWN) return true
  if (op === Op.LineStart) return before === EDGE
  if (op === Op.LineEnd) return after === EDGE
  return (isAmong(before, WORD) !== isAmong(after, WORD)) === (op === Op.WordEdge)
}

/** A byte that starts no valid character is one of its own, as in Latin-1. */
function widthAt(at: usize, end: usize): usize {
  const lead = load<u8>(at)
  const width: usize = lead < 0xc2 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4
  for (let n: usize = 1; n < width; n++) if (at + n >= end || (load<u8>(at + n) & 0xc0) !== 0x80) return 1
  return width
}

function pointAt(at: usize, width: usize): i32 {
  let point = i32(load<u8>(at)) & (width === 1 ? 0xff : 0xff >> (i32(width) + 1))
  for (let n: usize = 1; n < width; n++) point = (point << 6) | (load<u8>(at + n) & 0x3f)
  return point
}

export class Regex {
  private readonly steps: Step[]
  private readonly ignoresCase: bool
  /** The steps to take at this place, and those among them that wait for a character. */
  private readonly pending: i32[] = []
  private readonly waiting: i32[] = []
  private readonly visitedIn: Int32Array
  private round: i32 = 0
  /** Whether a match can start at each byte. Most text is passed over on this alone. */
  private readonly starts: Uint8Array = new Uint8Array(256)

  constructor(source: string, ignoresCase: bool) {
    const steps = compile(source)
    this.steps = steps
    this.ignoresCase = ignoresCase
    this.visitedIn = new Int32Array(steps.length)
    const matchesNothing = this.spread(UNKNOWN, UNKNOWN)
    for (let byte = 0; byte < 256; byte++) {
      this.advance(byte)
      this.starts[byte] = u8(matchesNothing || byte >= 0x80 || this.pending.length > 0)
      this.pending.length = 0
    }
  }

  /** The offset at which the first match in `bytes[from, to)` ends, or -1. */
  find(bytes: Uint8Array, from: i32, to: i32): i32 {
    const end = bytes.dataStart + to
    const starts = this.starts.dataStart
    let before = EDGE
    this.pending.length = 0
    for (let at = bytes.dataStart + from; ; ) {
      if (this.pending.length === 0) while (at < end && !load<u8>(starts + load<u8>(at))) before = load<u8>(at++)
      const width = at < end ? widthAt(at, end) : 0
      const point = at < end ? pointAt(at, width) : EDGE
      if (this.spread(before, point)) return i32(at - bytes.dataStart)
      if (at === end) break
      this.advance(point)
      before = point
      at += width
    }
    return -1
  }

  /** Starts one more path here, and takes every step that needs no character. True if any path has matched. */
  private spread(before: i32, after: i32): bool {
    const pending = this.pending
    this.round++
    this.waiting.length = 0
    pending.push(0)
    while (pending.length > 0) {
      const at = pending.pop()
      if (at === this.steps.length) return true
      if (this.visitedIn[at] === this.round) continue
      this.visitedIn[at] = this.round
      const op = this.steps[at].op
      if (op === Op.Character) this.waiting.push(at)
      else if (op === Op.Fork || (op !== Op.Jump && holds(op, before, after))) pending.push(at + 1)
      if (op === Op.Fork || op === Op.Jump) pending.push(at + this.steps[at].jump)
    }
    return false
  }

  private advance(point: i32): void {
    const lower = this.ignoresCase ? casemap(point, 0) : point
    const upper = this.ignoresCase ? casemap(point, 1) : point
    for (let index = 0; index < this.waiting.length; index++) {
      const step = this.steps[this.waiting[index]]
      const isIn =
        isAmong(point, step.ranges) ||
        (this.ignoresCase && (isAmong(lower, step.ranges) || isAmong(upper, step.ranges)))
      if (isIn !== step.negated) this.pending.push(this.waiting[index] + 1)
    }
  }
}
