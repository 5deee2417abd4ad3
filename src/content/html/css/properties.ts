import { type Clip, parseClip, parseClipPath } from './clips.ts'
import { BLACK, type Color, clamp, parseColor, TRANSPARENT } from './colors.ts'
import { BLEND_MODES, parseBoxShadows, parseFilters, parseImages, parseShadows } from './effects.ts'
import { keyword, length, nullOr, type Parser, single, size } from './grammar.ts'
import { type Length, parseLength, parseNumber, parseSeconds, pixels } from './numbers.ts'
import { parsePoint, parseRotate, parseScale, parseTransform, parseTranslate } from './transforms.ts'
import { allValid, functionOf, parseValues, setOf, split, tableOf, urlOf, type Value, wordOf } from './values.ts'

export interface Property<T> {
  inherits: boolean
  initial: T
  parse: Parser<T>
}

const own = <T>(parse: Parser<T>, initial: NoInfer<T>): Property<T> => ({ inherits: false, initial, parse })
const inherited = <T>(parse: Parser<T>, initial: NoInfer<T>): Property<T> => ({ inherits: true, initial, parse })

/** A property that takes one of these keywords, and starts as the first. */
const choice = (words: string, kind = own): Property<string> => kind(keyword(words), words.split(' ')[0] ?? '')
const optional = <T>(words: string, parse: Parser<T>, kind = own) => kind(nullOr(words, parse), null)

/** Of a comma-separated list, only the first item is followed. */
const firstOf = <T>(property: Property<T>): Property<T> => ({
  ...property,
  parse: (values, context) => property.parse(split(values)[0] ?? [], context),
})

const MAX_WORDS = 16

/** A comma-separated list. A shorthand writes `initial` for the items that it leaves out. */
const listOf = <T>({ parse, initial }: Property<T>): Property<T[]> =>
  own(
    (values, context) => {
      const items = split(values).slice(0, MAX_WORDS)
      return allValid(items.map((item) => (wordOf(item[0]) === 'initial' ? initial : parse(item, context))))
    },
    [initial],
  )

const wordsIn = (values: Value[]): string[] | undefined =>
  values.length > MAX_WORDS ? undefined : allValid(values.map(wordOf))

const ZERO = pixels(0)
const CONTENT_SIZES = 'auto min-content max-content fit-content stretch -webkit-fill-available -webkit-fit-content'
const OVERFLOWS = 'visible hidden clip scroll auto overlay'

const DISPLAYS = setOf(`none contents inline block inline-block flow-root list-item flex inline-flex grid inline-grid
  table inline-table table-row table-cell table-caption table-row-group table-header-group table-footer-group
  table-column table-column-group ruby ruby-text math flow -webkit-box -webkit-inline-box -webkit-flex
  -webkit-inline-flex`)

const display: Parser<string> = (values) => {
  const words = wordsIn(values) ?? []
  if (words.length === 1) return words.find((word) => DISPLAYS.has(word))?.replace(/^flow$/, 'block')
  const [inside, extra] = words.filter((word) => word !== 'inline' && word !== 'block')
  if (words.length !== 2 || extra || !/^(?:flow|flow-root|flex|grid|table|list-item|ruby|math)$/.test(inside ?? '')) {
    return undefined
  }
  if (!words.includes('inline')) return /^(?:flow|math|ruby)$/.test(inside ?? '') ? 'block' : inside
  return inside === 'flow' ? 'inline' : `inline-${inside === 'flow-root' ? 'block' : inside}`
}

const NAMED_SIZES = tableOf({ 'xx-small': 9, 'x-small': 10, small: 13, medium: 16, large: 18, 'x-large': 24 })
const RELATIVE_SIZES = tableOf({ smaller: 1 / 1.2, larger: 1.2, math: 1 })

const fontSize: Parser<number> = (values, context) => {
  const word = values.length === 1 ? wordOf(values[0]) : undefined
  if (word === 'xx-large' || word === 'xxx-large') return word === 'xx-large' ? 32 : 48
  const factor = RELATIVE_SIZES.get(word)
  const wanted = factor ? factor * context.fontSize : size(values, context)?.(context.fontSize)
  return NAMED_SIZES.get(word) ?? (wanted && Math.min(wanted, 10_000))
}

/** Given the font size of the element that inherits it. */
const lineHeight = single((value, context): Length | undefined => {
  if (value.number < 0) return undefined
  const fixed = parseLength(value, context)?.(context.fontSize)
  if (fixed !== undefined) return pixels(fixed)
  const factor = wordOf(value) === 'normal' ? 1.15 : parseNumber(value, context)
  return factor === undefined ? undefined : (font) => factor * font
})

/** Quirks mode takes `color: ffffff` for a hex colour. */
const quirkyColor = single((value, context): Color | undefined => {
  const color = parseColor(value, context)
  if (color || !context.quirks || !/^[\da-f]{1,6}$/i.test(value.raw)) return color
  return parseColor(parseValues(`#${value.type === 'number' ? value.raw.padStart(6, '0') : value.raw}`)[0], context)
})

/** `currentcolor` is inherited as a keyword, so it stays one. */
const ink = single((value, context): Color | 'currentcolor' | undefined =>
  wordOf(value) === 'currentcolor' ? 'currentcolor' : parseColor(value, context),
)

/** A gradient or pattern that SVG refers to is taken to be grey, which shows on most backgrounds. */
const svgPaint: typeof ink = (values, context) => {
  if (urlOf(values[0]) !== undefined) return [0.5, 0.5, 0.5, 1]
  return values.length === 1 && wordOf(values[0]) === 'none' ? TRANSPARENT : ink(values, context)
}

const alpha = single((value, context) => {
  const amount = parseNumber(value, context)
  return amount && clamp(amount)
})
const number = single(parseNumber)
const nonNegative = single((value, context) => (value.number < 0 ? undefined : parseNumber(value, context)))
const seconds = single(parseSeconds)
const inPixels: Parser<number> = (values, context) => length(values, context)?.(context.fontSize)
const strokeWidth: Parser<number> = (values, context) =>
  keyword('thin medium thick')(values, context) ? 1 : size(values, { ...context, quirks: true })?.(100)

const textIndent: Parser<Length> = (values, context) => length(values.slice(0, 1), context)

/** How much of the box a background image takes, at its smallest. */
const backgroundSize: Parser<'all' | 'part' | 'sliver' | 'nothing'> = (values, context) => {
  const least = Math.min(...values.slice(0, 2).map((value) => parseLength(value, context)?.(1000) ?? 1000))
  return least === 0 ? 'nothing' : least < 4 ? 'sliver' : least < 1000 ? 'part' : 'all'
}

const content: Parser<Value[]> = (values) => {
  const drawn = split(values, '/')[0] ?? []
  const valid = drawn.every(({ type, name }) => (type === 'word' ? name.endsWith('-quote') : type !== 'number'))
  return valid ? drawn : undefined
}

const isZeroTrack = (value: Value): boolean =>
  functionOf(value) === 'minmax'
    ? value.children.every((part) => !part.number && !wordOf(part))
    : /^0\D*$/.test(value.raw)

function unrolled(value: Value): Value[] {
  const [count, , ...sizes] = functionOf(value) === 'repeat' ? value.children : []
  const isCounted = count?.type === 'number' && count.number <= MAX_WORDS && sizes.length <= MAX_WORDS
  return isCounted ? Array.from({ length: count.number }, () => sizes).flat() : [value]
}

/** An `auto` track is at least as large as its items, unless they clip. */
export type Track = Length | 'auto' | 'unknown'

/** The sizes of a grid's tracks, or none if it cannot be told how many there are. */
const tracks: Parser<Track[]> = (values, context) => {
  const sizes = values
    .slice(0, 4 * MAX_WORDS)
    .flatMap(unrolled)
    .filter(({ type }) => type !== 'group')
  if (sizes.length > MAX_WORDS || sizes.some(({ name }) => name === 'repeat' || name === 'subgrid')) return []
  return sizes.map((value) => {
    if (isZeroTrack(value)) return ZERO
    return size([value], context) ?? (value.name === 'auto' || value.name === 'fr' ? 'auto' : 'unknown')
  })
}

const gridLine = optional('auto', (values) => values.map(({ raw }) => raw).join(' '))
/** An alignment is known by its first word, so `safe center` counts as none. */
const alignment = (initial: string) => own((values) => wordOf(values[0]), initial)

const ratio: Parser<number> = (values, context) => {
  const [across = 1, down = 1] = values.flatMap((value) => parseNumber(value, context) ?? [])
  return across / down
}

const LINE_WIDTHS = tableOf({ thin: 1, medium: 3, thick: 5 })
const lineWidth = own(
  single((value, context) => LINE_WIDTHS.get(wordOf(value)) ?? size([value], context)?.(0)),
  3,
)
const lineStyle = choice('none hidden solid dotted dashed double groove ridge inset outset auto')
const lineColor = own(ink, 'currentcolor')

/** Every property that bears on whether text can be seen, under its name in camel case. */
export const PROPERTIES = {
  // These three come first, since other values refer to them.
  colorScheme: inherited(
    (values) =>
      wordsIn(values)
        ?.filter((word) => word !== 'only')
        .join(' '),
    'normal',
  ),
  fontSize: inherited(fontSize, 16),
  color: inherited(quirkyColor, BLACK),

  display: own(display, 'inline'),
  visibility: choice('visible hidden collapse', inherited),
  contentVisibility: choice('visible hidden auto'),
  content: optional('normal none', content),
  containerType: own(wordsIn, []),
  containerName: own((values) => values.slice(0, MAX_WORDS).map(({ text }) => text), []),

  fontSizeAdjust: optional('none', nonNegative, inherited),
  lineHeight: inherited(lineHeight, (font) => 1.15 * font),
  letterSpacing: optional('normal', inPixels, inherited),
  wordSpacing: optional('normal', inPixels, inherited),
  lineClamp: optional('none', nonNegative),
  whiteSpace: choice('normal nowrap pre pre-wrap pre-line break-spaces', inherited),
  textWrapMode: choice('wrap nowrap balance pretty stable', inherited),
  textIndent: inherited(textIndent, ZERO),
  textAlign: choice('start left right center justify end -webkit-left -webkit-center -webkit-right', inherited),
  textSecurity: choice('none disc circle square', inherited),
  direction: choice('ltr rtl', inherited),
  writingMode: choice('horizontal-tb vertical-rl vertical-lr sideways-rl sideways-lr', inherited),

  textFillColor: inherited(ink, 'currentcolor'),
  textStrokeColor: inherited(ink, 'currentcolor'),
  textStrokeWidth: inherited(strokeWidth, 0),
  textShadow: optional('none', parseShadows, inherited),
  fill: inherited(svgPaint, BLACK),
  fillOpacity: inherited(alpha, 1),
  stroke: inherited(svgPaint, TRANSPARENT),
  strokeOpacity: inherited(alpha, 1),
  strokeWidth: inherited(strokeWidth, 1),
  textAnchor: choice('start middle end', inherited),

  backgroundColor: own(quirkyColor, TRANSPARENT),
  backgroundImage: optional('none', parseImages),
  backgroundClip: firstOf(choice('border-box padding-box content-box text')),
  backgroundRepeat: firstOf(choice('repeat no-repeat repeat-x repeat-y space round')),
  backgroundSize: firstOf(own(backgroundSize, 'all')),
  boxShadow: optional('none', parseBoxShadows),
  borderTopWidth: lineWidth,
  borderTopStyle: lineStyle,
  borderTopColor: lineColor,
  borderRightWidth: lineWidth,
  borderRightStyle: lineStyle,
  borderRightColor: lineColor,
  borderBottomWidth: lineWidth,
  borderBottomStyle: lineStyle,
  borderBottomColor: lineColor,
  borderLeftWidth: lineWidth,
  borderLeftStyle: lineStyle,
  borderLeftColor: lineColor,
  outlineWidth: lineWidth,
  outlineStyle: lineStyle,
  outlineColor: lineColor,
  outlineOffset: own(inPixels, 0),
  backdropFilter: optional('none', parseFilters),
  opacity: own(alpha, 1),
  filter: optional('none', parseFilters),
  maskImage: optional('none', parseImages),
  maskSize: firstOf(own(backgroundSize, 'all')),
  mixBlendMode: choice(['normal', ...BLEND_MODES.keys()].join(' ')),
  isolation: choice('auto isolate'),

  position: choice('static relative absolute fixed sticky'),
  top: optional('auto', length),
  right: optional('auto', length),
  bottom: optional('auto', length),
  left: optional('auto', length),
  zIndex: optional('auto', number),
  float: choice('none left right inline-start inline-end'),
  clear: choice('none left right both'),
  verticalAlign: optional('baseline', (values) => wordOf(values[0]) ?? 'shifted'),
  marginTop: own(nullOr('auto', length), ZERO),
  marginRight: own(nullOr('auto', length), ZERO),
  marginBottom: own(nullOr('auto', length), ZERO),
  marginLeft: own(nullOr('auto', length), ZERO),
  paddingTop: own(size, ZERO),
  paddingRight: own(size, ZERO),
  paddingBottom: own(size, ZERO),
  paddingLeft: own(size, ZERO),
  width: optional(CONTENT_SIZES, size),
  height: optional(CONTENT_SIZES, size),
  minWidth: optional(CONTENT_SIZES, size),
  minHeight: optional(CONTENT_SIZES, size),
  maxWidth: optional(`none ${CONTENT_SIZES}`, size),
  maxHeight: optional(`none ${CONTENT_SIZES}`, size),
  aspectRatio: optional('auto', ratio),
  objectFit: choice('fill cover contain none scale-down'),
  boxSizing: choice('content-box border-box'),
  flexDirection: choice('row row-reverse column column-reverse'),
  flexWrap: choice('nowrap wrap wrap-reverse'),
  flexGrow: own(nonNegative, 0),
  flexShrink: own(nonNegative, 1),
  flexBasis: optional(`content ${CONTENT_SIZES}`, size),
  rowGap: optional('normal', size),
  columnGap: optional('normal', size),
  gridTemplateRows: optional('none', tracks),
  gridTemplateColumns: optional('none', tracks),
  gridTemplateAreas: optional('none', () => true),
  gridAutoRows: optional('auto', tracks),
  gridAutoFlow: optional('row', () => true),
  gridRowStart: gridLine,
  gridColumnStart: gridLine,
  gridRowEnd: gridLine,
  gridColumnEnd: gridLine,
  order: own(number, 0),
  alignItems: alignment('normal'),
  alignSelf: alignment('auto'),
  justifyContent: alignment('normal'),
  justifyItems: alignment('normal'),
  justifySelf: alignment('auto'),
  columnCount: optional('auto', nonNegative),
  columnWidth: optional('auto', size),
  tableLayout: choice('auto fixed'),

  overflowX: choice(OVERFLOWS),
  overflowY: choice(OVERFLOWS),
  overflowClipMargin: own(inPixels, 0),
  contain: own(wordsIn, []),
  clip: optional<Clip>('auto', parseClip),
  clipPath: optional('none', parseClipPath),
  transform: optional('none', parseTransform),
  translate: optional('none', parseTranslate),
  rotate: optional('none', parseRotate),
  scale: optional('none', parseScale),
  transformOrigin: own<readonly [Length, Length] | null>(parsePoint, null),
  perspective: optional('none', inPixels),
  backfaceVisibility: choice('visible hidden'),
  zoom: optional('normal', nonNegative),

  // In the order in which the `animation` shorthand hands out its values.
  animationDuration: listOf(own(seconds, 0)),
  animationDelay: listOf(own(seconds, 0)),
  animationIterationCount: listOf(own(nullOr('infinite', nonNegative), 1)),
  animationDirection: listOf(choice('normal reverse alternate alternate-reverse')),
  animationFillMode: listOf(choice('none forwards backwards both')),
  animationPlayState: listOf(choice('running paused')),
  animationName: listOf(
    optional(
      'none',
      single(({ type, text }) => (type === 'number' ? undefined : text)),
    ),
  ),
}

export type Longhand = keyof typeof PROPERTIES

/** The computed values of an element. */
export type Style = { readonly [Name in Longhand]: (typeof PROPERTIES)[Name]['initial'] }

export const LONGHANDS = Object.keys(PROPERTIES) as Longhand[]
