import type { Style, Track } from '../css/properties.ts'
import type { Box } from './box.ts'
import { FAR } from './geometry.ts'

// Two uses of a grid are followed: items that fill its cells in order, and items that are put in one cell.

export const isGrid = ({ display }: Style): boolean => display.endsWith('grid')

/** The column and the row of a grid's next item, counted from 0, with their sizes. */
function nextCell({ style, flow }: Box): { column: number; columns: Track[]; row: Track } | undefined {
  const columns = style.gridTemplateColumns ?? ['auto']
  const rows = style.gridTemplateRows
  if (Number.isNaN(flow.items) || columns.length === 0 || style.gridTemplateAreas || style.gridAutoFlow)
    return undefined
  const implicit = style.gridAutoRows ?? ['auto']
  const isKnown = rows?.length !== 0 && implicit.length === 1
  const row = isKnown ? (rows?.[Math.floor(flow.items / columns.length)] ?? implicit[0]) : undefined
  return { column: flow.items % columns.length, columns, row: row ?? 'unknown' }
}

const sizeOf = (track: Track | undefined, whole: number): number =>
  typeof track === 'function' ? track(whole) : Number.NaN

const LINES = ['gridRowStart', 'gridColumnStart', 'gridRowEnd', 'gridColumnEnd'] as const

/** Moves to where a grid's next item starts, in the tight layout. */
export function enterGrid({ style }: Box, grid: Box): void {
  const { flow, width } = grid
  if (LINES.some((line) => style[line])) flow.shuffle()
  const cell = grid.clipped && grid.style.direction === 'ltr' ? nextCell(grid) : undefined
  const before = cell?.columns.slice(0, cell.column) ?? []
  flow.rigidWidth = before.reduce((sum: number, track) => sum + (sizeOf(track, width.tight) || 0), 0)
}

/** Whether the track of a grid's next item has no size, which is how a grid folds an accordion away. */
export function isFolded(grid: Box, axis: 'width' | 'height'): boolean {
  const cell = nextCell(grid)
  const all = axis === 'width' ? grid.style.gridTemplateColumns : grid.style.gridTemplateRows
  const tracks = cell ? [axis === 'width' ? cell.columns[cell.column] : cell.row] : (all ?? [])
  return tracks.length > 0 && tracks.every((track) => sizeOf(track, 1) === 0)
}

/** Counts an item as placed. If it has a row to itself, gives that row's height: a length, or that of the item. */
export function leaveCell({ style }: Box, grid: Box): number | 'item' | undefined {
  const cell = nextCell(grid)
  grid.flow.items++
  if (cell?.columns.length !== 1) return undefined
  const fixed = sizeOf(cell.row, grid.height)
  if (!Number.isNaN(fixed)) return fixed
  // In a grid of limited height, a row shrinks under an item that clips or takes its height from the row.
  const keepsHeight = style.height ? !Number.isNaN(style.height(Number.NaN)) : style.overflowY === 'visible'
  if (cell.row === 'auto' && (keepsHeight || (Number.isNaN(grid.height) && !grid.style.maxHeight))) return 'item'
  grid.flow.items = Number.NaN
  return undefined
}

/** Whether a box is an item of a grid that names both the row and the column of its cell. */
export const hasCell = ({ style, parent, placement }: Box): boolean =>
  placement === 'beside' &&
  [style.gridRowStart, style.gridColumnStart].every((line) => line && !line.includes('span')) &&
  parent !== undefined &&
  isGrid(parent.style)

export const sharesCell = (one: Box, other: Box): boolean =>
  LINES.every((line) => one.style[line] === other.style[line])

const MARGINS = ['marginTop', 'marginRight', 'marginBottom', 'marginLeft'] as const

/** Whether an item is stretched over all of its cell that another item takes. */
export function fillsCell({ style, parent }: Box, other: Box): boolean {
  const fills = (size: Style['width'], ...aligns: (string | undefined)[]) =>
    size ? size(FAR) >= FAR : aligns.every((align) => align === 'auto' || align === 'normal' || align === 'stretch')
  return Boolean(
    fills(style.width, style.justifySelf, parent?.style.justifyItems) &&
      fills(style.height, style.alignSelf, parent?.style.alignItems) &&
      !style.maxWidth &&
      !style.maxHeight &&
      MARGINS.every((side) => (style[side]?.(1000) ?? FAR) <= (other.style[side]?.(1000) ?? 0)),
  )
}
