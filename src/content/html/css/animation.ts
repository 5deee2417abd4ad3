import { isDeepStrictEqual } from 'node:util'
import type { Style } from './properties.ts'
import { type Block, type Declaration, isBlock } from './sheet.ts'

/** An animation that is over within this many seconds is judged by its end, and one that is slower by its start. */
const PATIENCE = 10

const FIRST_FRAME = /(?:^|,)\s*(?:from|0%)\s*(?:,|$)/i
const LAST_FRAME = /(?:^|,)\s*(?:to|100%)\s*(?:,|$)/i

/** The declarations that an animation leaves in force: a fade-in ends visible, and a paused one never starts. */
export function restingFrame(style: Style, frames: Block[]): Declaration[] {
  const [start, end] = style.animationDirection.endsWith('reverse')
    ? [LAST_FRAME, FIRST_FRAME]
    : [FIRST_FRAME, LAST_FRAME]
  const { animationDuration: duration, animationDelay: delay, animationFillMode: fill } = style
  const declarationsAt = (frame: RegExp): Declaration[] =>
    frames
      .filter(({ prelude }) => frame.test(prelude))
      .flatMap(({ items = [] }) => items.flatMap((item) => (isBlock(item) ? [] : item)))

  if (delay > PATIENCE) return fill === 'backwards' || fill === 'both' ? declarationsAt(start) : []
  if (duration > 6 * PATIENCE || (duration > 0 && style.animationPlayState === 'paused')) return declarationsAt(start)
  // A loop rests nowhere, unless all its frames say the same from end to end.
  if (style.animationIterationCount === null) {
    const isStill = frames.every(({ items }) => isDeepStrictEqual(items, frames[0]?.items))
    return isStill && declarationsAt(end).length > 0 ? declarationsAt(start) : []
  }
  return fill === 'forwards' || fill === 'both' ? declarationsAt(end) : []
}
