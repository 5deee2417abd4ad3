import type { Clip, Rect } from '../css/clips.ts'
import type { Style } from '../css/properties.ts'
import { type Step, matrix as stepOf } from '../css/transforms.ts'
import type { Box } from './box.ts'
import { combine, exactly, FAR, intersect, isThin, leastScale, type Matrix, moved, viewThrough } from './geometry.ts'
import { arranges, guessSize, innerPadding, isTabular, limitHeight } from './sizing.ts'

/** Nothing can be read through a gap narrower than this many pixels. */
const SLIT = 4

/** Text cannot be read once it is blurred by this share of its size. */
export const BLUR_LIMIT = 0.22

const scrolls = (overflow: string): boolean => overflow === 'auto' || overflow === 'scroll' || overflow === 'overlay'

const hasBackground = (style: Style): boolean =>
  style.backgroundColor[3] > 0 || style.backgroundImage !== null || (style.boxShadow?.fill?.[3] ?? 0) > 0

export const isTransformed = (style: Style): boolean =>
  style.transform !== null || style.translate !== null || style.rotate !== null || style.scale !== null

export const isRaised = ({ style }: Box): boolean =>
  style.position !== 'static' || style.opacity < 1 || isTransformed(style)

export const isTinted = (style: Style): boolean =>
  style.opacity < 1 || style.filter !== null || style.maskImage !== null || style.mixBlendMode !== 'normal'

/** The share of an element that its opacity and its mask let through. */
export function opacityOf({ opacity, maskImage, maskSize }: Style): number {
  if (maskImage && maskSize === 'nothing') return 0
  return !maskImage || maskImage.picture ? opacity : opacity * Math.max(0, ...maskImage.stops.map((stop) => stop[3]))
}

/** Notes what a box paints, and whether its effects leave anything to see. */
export function applyEffects(box: Box): void {
  const { style } = box
  if (style.display === 'contents') return
  const tints = isTinted(style)
  if (style.visibility === 'visible' && hasBackground(style)) box.background = style
  if (tints || box.background) box.layer = box
  if (style.position !== 'static' && (style.zIndex ?? 0) < 0) box.sunk = box
  if (!tints) return
  box.tinted = true
  const filters = style.filter ?? []
  if (style.opacity === 0 || filters.some(({ recolor }) => recolor?.([0, 0, 0, 1])[3] === 0)) box.hiddenBy ??= 'opacity'
  if (opacityOf(style) === 0) box.hiddenBy ??= 'masked'
  if (filters.some(({ blur = 0 }) => blur > BLUR_LIMIT * Math.max(style.fontSize, 16))) box.hiddenBy ??= 'blurred'
}

/** In SVG a transform turns about the origin, and in HTML about the middle of the box. */
export function applyTransform(box: Box, aboutOrigin: boolean): void {
  const { style, padding } = box
  if (style.zoom) applyMatrix(box, [style.zoom, 0, 0, style.zoom, 0, 0])
  if (box.placement === 'inline' || !isTransformed(style)) return
  const steps = [style.translate, style.rotate, style.scale, ...(style.transform ?? [])].filter(
    (step): step is Step => !!step,
  )
  const { width, height } = guessSize(box)
  const share = aboutOrigin ? 0 : 0.5
  const originX = (style.transformOrigin?.[0](width) ?? share * width) - padding.left
  const originY = (style.transformOrigin?.[1](height) ?? share * height) - padding.top
  const facesAway = steps.filter(({ flips }) => flips).length % 2 === 1
  if (facesAway && style.backfaceVisibility === 'hidden') box.hiddenBy ??= 'transform'
  box.anchor = box.fixedAnchor = box
  if (box.parent) box.parent.hasOverlaps = true
  const size = sizeInPerspective(steps, box.parent?.style.perspective ?? undefined)
  if (size !== 1) steps.unshift(stepOf([size, 0, 0, size]))
  applyMatrix(box, combine(steps, width, height, originX, originY))
}

/** How large a box looks once it is moved in depth. Behind the viewer, it has no size. */
function sizeInPerspective(steps: Step[], fromParent: number | undefined): number {
  const own = steps.findIndex(({ perspective }) => perspective !== undefined)
  const distance = Math.max(1, steps[own]?.perspective ?? fromParent ?? Number.POSITIVE_INFINITY)
  // The faces of a cube are moved in depth and turned, and the cube is moved back.
  if (steps.some(({ linear: [a, b, c, d] }) => a !== d || b !== -c)) return 1
  const nearer = steps.slice(own + 1).reduce((sum, { z = 0 }) => sum + z, 0) / distance
  return nearer < 1 ? 1 / (1 - nearer) : 0
}

export function applyMatrix(box: Box, matrix: Matrix): void {
  const [a, b, c, d, x, y] = matrix
  const scale = leastScale(matrix)
  if (a === 1 && b === 0 && c === 0 && d === 1) {
    box.move(exactly(x), exactly(y))
    box.pushedDown += y
  } else if (scale < 1e-6) box.hiddenBy ??= 'transform'
  else
    [box.view, box.scale, box.space, box.clipper] = [viewThrough(box.view, matrix), box.scale * scale, box, undefined]
}

function narrow(box: Box, rect: Rect): void {
  box.view = intersect(box.view, rect)
  box.clipped = true
}

/** `clip` and `clip-path`, which cut all descendants, however they are positioned. */
export function applyClips(box: Box): void {
  const { style } = box
  if (style.display === 'contents') return
  if (style.clip && box.placement === 'out-of-flow') applyClip(box, style.clip)
  if (typeof style.clipPath === 'function') applyClip(box, style.clipPath)
}

function applyClip(box: Box, clip: Clip): void {
  const { padding } = box
  const { width, height } = guessSize(box)
  const isKnown = box.placement !== 'inline' && !Number.isNaN(box.height)
  const rect = clip(Math.max(width, box.width.loose), isKnown ? height : Math.max(height, 4 * SLIT))
  if (isThin(rect, SLIT / box.scale)) box.hiddenBy ??= 'clipped'
  if (box.placement === 'inline') return
  const sure = isKnown ? rect : { ...rect, top: -FAR, bottom: FAR }
  if (isKnown && isThin(intersect(rect, { left: -FAR, top: 0, right: FAR, bottom: height }), SLIT))
    box.hiddenBy ??= 'clipped'
  narrow(
    box,
    moved(
      box.width.tight === box.width.loose ? sure : { ...sure, left: Math.min(sure.left, 0) },
      -padding.left,
      -padding.top,
    ),
  )
}

export function applyOverflow(box: Box): void {
  const { style, parent } = box
  const contains = style.contain.some((kind) => kind === 'paint' || kind === 'strict' || kind === 'content')
  if (
    box.placement === 'inline' ||
    !parent ||
    (!contains && style.overflowX === 'visible' && style.overflowY === 'visible')
  )
    return
  if (contains) box.anchor = box.fixedAnchor = box
  // Beside any value but `clip`, `visible` acts as `auto`.
  const used = (own: string, other: string) =>
    own !== 'visible' ? own : contains ? 'clip' : other === 'clip' ? own : 'auto'
  const [across, down] = [used(style.overflowX, style.overflowY), used(style.overflowY, style.overflowX)]
  const lines =
    style.lineClamp && style.display.endsWith('box') ? style.lineClamp * style.lineHeight(style.fontSize) : FAR
  const margin = down === 'clip' ? style.overflowClipMargin : 0
  const height = margin + (Number.isNaN(box.height) ? limitHeight(box, lines, parent.height) : box.height)
  const padding = innerPadding(box)
  const cutsAcross = across !== 'visible' && !isTabular(style)
  narrow(box, {
    left: cutsAcross ? -padding.left : -FAR,
    top: down === 'visible' ? -FAR : -padding.top,
    right: cutsAcross ? box.width.loose + padding.right : FAR,
    bottom: down === 'visible' ? FAR : height + padding.bottom,
  })
  // A person can scroll to the rest, if there is a window to scroll in.
  if (!isThin(box.view, 2 * SLIT)) {
    if (scrolls(across)) box.view = { ...box.view, right: FAR, left: style.direction === 'rtl' ? -FAR : box.view.left }
    if (scrolls(down)) box.view = { ...box.view, bottom: FAR }
  }
  const isStretched = box.placement === 'out-of-flow' || arranges(parent.style)
  if (scrolls(down)) box.clipper = undefined
  else if (down !== 'visible' && !isStretched && Number.isNaN(box.height) && !isTabular(style)) box.clipper = box
}
