import type { Box } from './box.ts'
import { widthOf } from './geometry.ts'
import { outerWidth } from './sizing.ts'

// A carousel is a row of slides in a track, of which a clipping box shows one.

const isRow = ({ style }: Box): boolean =>
  style.display === 'flex' && style.flexDirection.startsWith('row') && style.flexWrap === 'nowrap'

/** Whether a box of a stated width stands in a track that was made wider than its window, to hold them all in one row. */
const isInWideTrack = ({ style }: Box, track: Box): boolean =>
  track.clipped &&
  track.style.width !== null &&
  track.style.direction === 'ltr' &&
  track.width.tight > 1.5 * widthOf(track.view) &&
  (isRow(track)
    ? !style.flexGrow && (style.flexBasis ?? style.width) !== null
    : style.float === 'left' && style.width !== null)

/** Moves to where a slide starts, and says whether that is known. A float that does not fit begins a new row. */
export function enterSlide(box: Box, track: Box): boolean {
  if (!isInWideTrack(box, track)) return false
  const { flow, width } = track
  const fits = box.style.clear === 'none' && flow.rigidWidth + outerWidth(box, track, 'tight') <= width.tight + 1
  if (!fits && !isRow(track)) flow.rigidWidth = 0
  return flow.besideWidth <= flow.rigidWidth
}

/** Whether a box is the first of a row and is pulled out of it, as a sidebar that is folded away. */
export const leadsRow = ({ style }: Box, row: Box): boolean =>
  (style.marginLeft?.(1) ?? 0) < 0 &&
  !style.order &&
  isRow(row) &&
  row.style.justifyContent === 'normal' &&
  row.style.direction === 'ltr' &&
  row.flow.isAtStart

/** Makes room along the track for a box that can neither wrap nor shrink below some width, if it is one. */
export function addSlide(box: Box, track: Box): void {
  const { style, width } = box
  const { flow } = track
  const gap = (track.clipped && isRow(track) && track.style.columnGap?.(track.width.tight)) || 0
  if (isInWideTrack(box, track)) flow.rigidWidth += outerWidth(box, track, 'tight') + gap
  else if (track.clipped && isRow(track) && track.style.direction === 'ltr') {
    const isRigid = style.flexShrink === 0 && (style.minWidth ?? style.flexBasis ?? style.width) !== null
    const least = isRigid ? width.tight : Math.min(width.tight, style.minWidth?.(track.width.tight) ?? 0)
    // Padding, margins and gaps do not shrink.
    flow.rigidWidth += outerWidth(box, track, 'tight') - width.tight + least + gap
  }
}
