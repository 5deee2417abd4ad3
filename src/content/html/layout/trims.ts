import { NOWHERE, type Rect } from '../css/clips.ts'
import { BLACK, type Color } from '../css/colors.ts'
import type { Style } from '../css/properties.ts'
import { attribute, type Element } from '../tree.ts'
import { BLUR_LIMIT } from './appearance.ts'
import type { Box } from './box.ts'
import { paintOf } from './contrast.ts'

/** Paint other than a background that can hide a line of text, or lie behind one. */
export interface Trim {
  /** A `screen` hides what is behind it, but has no colour that text could be read against. */
  kind: 'border' | 'shadow' | 'outline' | 'screen'
  color: Color
  /** Its outer edge and the edge of the hole in it, each as distances outward from the border box. */
  outer: Rect
  hole: Rect | undefined
}

/** In pixels. A thinner line hides no text. */
const THICK = 10
const NO_TRIMS: Trim[] = []
const SIDES = { left: 'Left', top: 'Top', right: 'Right', bottom: 'Bottom' } as const

const around = (by: number, x = 0, y = 0): Rect => ({ left: by - x, top: by - y, right: by + x, bottom: by + y })

/** A JPEG has no transparency, and neither has a PNG without an alpha channel or a `tRNS` chunk. */
function isOpaquePicture(whole: string): boolean {
  const address = whole.slice(0, 2000)
  if (!address.startsWith('data:')) return /\.jpe?g(?:$|[?#])/i.test(address)
  const start = Buffer.from(address.slice(address.indexOf(',') + 1), 'base64').toString('latin1')
  const hasAlpha = (start.charCodeAt(25) & 4) !== 0 || start.includes('tRNS')
  return start.startsWith('\xff\xd8') || (start.startsWith('\x89PNG') && !hasAlpha)
}

function isScreen({ style, placement }: Box, element: Element | undefined): boolean {
  if (style.backdropFilter?.some(({ blur = 0 }) => blur > BLUR_LIMIT * Math.max(style.fontSize, 16))) return true
  if (placement !== 'out-of-flow') return false
  const { width, height, objectFit, backgroundImage, backgroundRepeat, backgroundSize } = style
  // A picture's own size is not known, so it must be stretched or tiled over the box.
  if (element?.tagName === 'img') {
    const isStretched = width !== null && height !== null && (objectFit === 'fill' || objectFit === 'cover')
    return isStretched && isOpaquePicture(attribute(element, 'src') ?? '')
  }
  return (
    backgroundRepeat === 'repeat' && backgroundSize !== 'nothing' && isOpaquePicture(backgroundImage?.picture ?? '')
  )
}

function bordersOf(style: Style, border: Rect): Trim[] {
  return Object.entries(SIDES).flatMap(([side, name]) => {
    const width = border[side as keyof Rect]
    if (width < THICK || style[`border${name}Style`] !== 'solid') return []
    const color = paintOf(style[`border${name}Color`], style)
    return { kind: 'border', color, outer: NOWHERE, hole: { ...NOWHERE, [side]: -width } }
  })
}

export function trimsOf(box: Box, element: Element | undefined): Trim[] {
  const { style, border } = box
  if (box.placement === 'inline' || style.visibility !== 'visible') return NO_TRIMS
  let trims =
    Math.max(border.left, border.top, border.right, border.bottom) < THICK ? NO_TRIMS : bordersOf(style, border)
  const cast = style.boxShadow?.cast
  if (cast && Math.max(Math.abs(cast.x), Math.abs(cast.y)) + cast.spread >= THICK) {
    trims = [...trims, { kind: 'shadow', color: cast.color, outer: around(cast.spread, cast.x, cast.y), hole: NOWHERE }]
  }
  const { outlineStyle, outlineWidth: width, outlineOffset: offset } = style
  if (outlineStyle === 'solid' && width >= THICK) {
    const color = paintOf(style.outlineColor, style)
    trims = [...trims, { kind: 'outline', color, outer: around(offset + width), hole: around(offset) }]
  }
  return isScreen(box, element) ? [...trims, { kind: 'screen', color: BLACK, outer: NOWHERE, hole: undefined }] : trims
}
