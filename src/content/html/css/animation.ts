import { isDeepStrictEqual } from 'node:util'
import type { Style } from './properties.ts'
import { type Block, type Declaration, isBlock } from './sheet.ts'

/** An animation that is over within this many seconds is judged by its end, and one that is slower by its start. */
const PATIENCE = 10

const FIRST_FRAME = /(?:^|,)\s*(?:from|0%)\s*(?:,|$)/i
const LAST_FRAME = /(?:^|,)\s*(?:to|100%)\s*(?:,|$)/i

/** A list that is shorter than that of the names repeats. */
const itemOf = <T>(list: T[], at: number): T => list[at % list.length] as T

/** The declarations that an element's animation number `at` leaves in force: a fade-in ends visible, and a paused one never starts. */
export function restingFrame(style: Style, frames: Block[], at: number): Declaration[] {
  const [start, end] = itemOf(style.animationDirection, at).endsWith('reverse')
    ? [LAST_FRAME, FIRST_FRAME]
    : [FIRST_FRAME, LAST_FRAME]
  const [duration, delay] = [itemOf(style.animationDuration, at), itemOf(style.animationDelay, at)]
  const [fill, state] = [itemOf(style.animationFillMode, at), itemOf(style.animationPlayState, at)]
  const declarationsAt = (frame: RegExp): Declaration[] =>
    frames
      .filter(({ prelude }) => frame.test(prelude))
      .flatMap(({ items = [] }) => items.flatMap((item) => (isBlock(item) ? [] : item)))

  if (delay > PATIENCE) return fill === 'backwards' || fill === 'both' ? declarationsAt(start) : []
  if (duration > 6 * PATIENCE || (duration > 0 && state === 'paused')) return declarationsAt(start)
  // A loop rests nowhere, unless all its frames say the same from end to end.
  if (itemOf(style.animationIterationCount, at) === null) {
    const isStill = frames.every(({ items }) => isDeepStrictEqual(items, frames[0]?.items))
    return isStill && declarationsAt(end).length > 0 ? declarationsAt(start) : []
  }
  return fill === 'forwards' || fill === 'both' ? declarationsAt(end) : []
}
