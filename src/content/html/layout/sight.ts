import type { Rect } from '../css/clips.ts'
import type { Style } from '../css/properties.ts'
import type { Box, Carrier } from './box.ts'
import { textWidth, wraps } from './flow.ts'
import { type Pair, widthOf } from './geometry.ts'

/** Text smaller than this many pixels cannot be read. */
export const SMALLEST_FONT = 4.5
/** A line can be read if this share of its height shows. */
export const LEAST_OF_A_LINE = 0.4

/** Why text cannot be seen, as far as that is known when it is placed. `bounds` are from the corner of its box. */
export function outOfSight(text: string, style: Style, box: Box, bounds: Pair<Rect>): Carrier | undefined {
  if (box.hiddenBy) return box.hiddenBy
  if (style.visibility !== 'visible') return 'visibility-hidden'
  if (style.textSecurity !== 'none') return 'masked'
  if (isInView(text, style, box.view, bounds) && !isScattered(text, style, box.view)) return undefined
  return box.clipped ? 'clipped' : 'off-screen'
}

function isInView(text: string, style: Style, view: Rect, { tight, loose }: Pair<Rect>): boolean {
  const fontSize = Math.max(style.fontSize, SMALLEST_FONT)
  // Tiny text has no extent to speak of, so it is given some: whether it can be read is asked later.
  const slack = fontSize - style.fontSize
  const top = Math.max(view.top, Math.min(tight.top, loose.top) - slack)
  const bottom = Math.min(view.bottom, Math.max(tight.bottom, loose.bottom) + slack)
  if (bottom - top < LEAST_OF_A_LINE * fontSize) return false
  const shown = Math.min(view.right, loose.right + slack) - Math.max(view.left, loose.left)
  return (
    !isSlit(widthOf(view), text, fontSize) &&
    shown >= Math.min(textWidth(text.trim().length, style) / 2, widthOf(loose) / 2, 3 * fontSize)
  )
}

/** Whether a text cannot be read through a gap of this width. */
export const isSlit = (width: number, text: string, fontSize: number): boolean =>
  width <= 2 || (width <= 2 * fontSize && text.trim().length >= 8)

/** Whether its letters or words are spaced so far apart that only the first one or two are in view. */
function isScattered(text: string, style: Style, view: Rect): boolean {
  const gap = Math.max(style.letterSpacing ?? 0, wraps(style) ? 0 : (style.wordSpacing ?? 0))
  return gap > 4 * style.fontSize && gap > widthOf(view) / 2 && /\S\s+\S+\s+\S/.test(text.slice(0, 200))
}
