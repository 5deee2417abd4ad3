import { TooComplex } from '../budget.ts'
import { type Color, clamp, parseColor } from './colors.ts'
import type { Context, Parser } from './grammar.ts'
import { parseDegrees, parseLength, parseNumber } from './numbers.ts'
import { allValid, functionOf, split, tableOf, urlOf, type Value, wordOf } from './values.ts'

/** What the layers of a background or a mask are made of. */
export interface Images {
  /** The colours of the gradients. */
  stops: Color[]
  /** The address of a picture, whose colours are not known. */
  picture: string | undefined
}

export interface Shadow {
  color: Color
  blur: number
  /** How far it falls from the text. */
  distance: number
}

/** What the shadows of a box paint in full strength. */
export interface BoxShadows {
  /** The colour of an inner shadow that is deep enough to lie behind text. */
  fill: Color | undefined
  /** The outer shadow that reaches furthest. Its `spread` leaves out the part that is blurred. */
  cast: { color: Color; x: number; y: number; spread: number } | undefined
}

export interface Filter {
  recolor?: (color: Color) => Color
  blur?: number
  shadow?: Shadow
}

const MAX_EFFECTS = 64
const GRADIENT = /^(?:-webkit-)?(?:repeating-)?(?:linear-|radial-|conic-)gradient$|^-webkit-gradient$/
const PICTURE = /^(?:-webkit-)?(?:image-set|cross-fade)$|^paint$/

export const isImage = (value: Value): boolean =>
  urlOf(value) !== undefined || GRADIENT.test(functionOf(value) ?? '') || PICTURE.test(functionOf(value) ?? '')

function few<T>(effects: T[]): T[] {
  if (effects.length > MAX_EFFECTS) throw new TooComplex()
  return effects
}

export const parseImages: Parser<Images> = (values, context) => {
  const images: Images = { stops: [], picture: undefined }
  for (const [layer, extra] of split(values)) {
    if (!layer || extra || !(isImage(layer) || wordOf(layer) === 'none')) return undefined
    if (GRADIENT.test(layer.name)) {
      const parts = layer.children.flatMap((part) =>
        /^(?:from|to|color-stop)$/.test(part.name) ? part.children : part,
      )
      const stops = parts.flatMap((part) => [parseColor(part, context)].filter((stop) => stop !== undefined))
      if (stops.length === 0) return undefined
      images.stops.push(...stops.slice(0, MAX_EFFECTS - images.stops.length))
    } else if (isImage(layer)) images.picture = urlOf(layer) ?? layer.name
  }
  return images
}

function parseShadow(values: Value[], context: Context): Shadow | undefined {
  const color = parseColor(values[0], context) ?? parseColor(values.at(-1), context)
  const lengths = values.flatMap((value) => parseLength(value, context)?.(0) ?? [])
  const [x, y, blur = 0] = lengths
  if (x === undefined || y === undefined || lengths.length > 3) return undefined
  if (lengths.length + (color ? 1 : 0) !== values.length) return undefined
  return { color: color ?? context.color, blur, distance: Math.hypot(x, y) }
}

export const parseShadows: Parser<Shadow[]> = (values, context) =>
  allValid(split(values).map((shadow) => parseShadow(shadow, context)))?.slice(0, MAX_EFFECTS)

export const parseBoxShadows: Parser<BoxShadows> = (values, context) => {
  const shadows: BoxShadows = { fill: undefined, cast: undefined }
  let furthest = 0
  for (const shadow of split(values).slice(0, MAX_EFFECTS)) {
    const lengths = shadow.flatMap((value) => parseLength(value, context)?.(0) ?? [])
    const color = () => shadow.map((value) => parseColor(value, context)).find(Boolean) ?? context.color
    const [x = 0, y = 0, blur = 0, spread = 0] = lengths
    const reach = Math.max(Math.abs(x), Math.abs(y)) + spread - blur
    if (shadow.some((value) => wordOf(value) === 'inset')) {
      if (lengths.some((length) => length >= context.fontSize)) shadows.fill ??= color()
    } else if (reach > furthest) [furthest, shadows.cast] = [reach, { color: color(), x, y, spread: spread - blur }]
  }
  return shadows
}

const eachChannel = ([red, green, blue, alpha]: Color, change: (channel: number) => number): Color => [
  clamp(change(red)),
  clamp(change(green)),
  clamp(change(blue)),
  alpha,
]

function saturate(color: Color, amount: number): Color {
  const grey = 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]
  return eachChannel(color, (channel) => grey + (channel - grey) * amount)
}

/** From Filter Effects 1, section 13.1. Sepia and hue rotation keep light and dark apart, so they change nothing here. */
const RECOLORINGS = tableOf<(color: Color, amount: number) => Color>({
  opacity: ([red, green, blue, alpha], amount) => [red, green, blue, alpha * clamp(amount)],
  brightness: (color, amount) => eachChannel(color, (channel) => channel * amount),
  contrast: (color, amount) => eachChannel(color, (channel) => (channel - 0.5) * amount + 0.5),
  invert: (color, amount) => eachChannel(color, (channel) => channel + (1 - 2 * channel) * clamp(amount)),
  grayscale: (color, amount) => saturate(color, 1 - clamp(amount)),
  saturate,
  sepia: (color) => color,
})

function parseFilter(value: Value, context: Context): Filter | undefined {
  const name = functionOf(value)
  const [argument, extra] = value.children
  if (urlOf(value) !== undefined) return {}
  if (name === 'drop-shadow') {
    const shadow = parseShadow(value.children, context)
    return shadow && { shadow }
  }
  if (extra) return undefined
  if (name === 'hue-rotate') return !argument || parseDegrees(argument, context) !== undefined ? {} : undefined
  if (argument && argument.number < 0) return undefined
  if (name === 'blur') {
    const blur = argument ? parseLength(argument, context)?.(0) : 0
    return blur === undefined ? undefined : { blur }
  }
  const recoloring = RECOLORINGS.get(name)
  const amount = argument ? parseNumber(argument, context) : 1
  return recoloring && amount !== undefined ? { recolor: (color) => recoloring(color, amount) } : undefined
}

export const parseFilters: Parser<Filter[]> = (values, context) =>
  allValid(few(values).map((value) => parseFilter(value, context)))

const screen = (below: number, above: number): number => below + above - below * above
const hardLight = (below: number, above: number): number =>
  above <= 0.5 ? below * 2 * above : screen(below, 2 * above - 1)

/** From Compositing and Blending 1, section 10. Of the modes that mix hues, only the lightness is modelled. */
export const BLEND_MODES = tableOf<(below: number, above: number) => number>({
  multiply: (below, above) => below * above,
  screen,
  overlay: (below, above) => hardLight(above, below),
  darken: Math.min,
  lighten: Math.max,
  'color-dodge': (below, above) => clamp(below / (1 - above)),
  'color-burn': (below, above) => 1 - clamp((1 - below) / above),
  'hard-light': hardLight,
  'soft-light': (below, above) =>
    below + (2 * above - 1) * (above <= 0.5 ? below * (1 - below) : Math.sqrt(below) - below),
  difference: (below, above) => Math.abs(below - above),
  exclusion: (below, above) => below + above - 2 * below * above,
  'plus-lighter': (below, above) => clamp(below + above),
  hue: (below) => below,
  saturation: (below) => below,
  color: (below) => below,
  luminosity: (_, above) => above,
})
