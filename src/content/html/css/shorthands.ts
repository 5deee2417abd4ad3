import { fourSides } from './clips.ts'
import { BLACK, parseColor } from './colors.ts'
import { isImage } from './effects.ts'
import type { Context } from './grammar.ts'
import { parseLength } from './numbers.ts'
import { LONGHANDS, type Longhand, PROPERTIES } from './properties.ts'
import { allValid, isMark, parseValues, setOf, split, type Value, wordOf } from './values.ts'

type Parts = (Value[] | undefined)[]

/** How a property's value is shared out among the longhands that are followed. A part left out is reset. */
export interface Expansion {
  longhands: Longhand[]
  share(values: Value[], context: Context): Parts | undefined
}

/** Stands in for an element when only the validity of a value is in question. */
export const anyElement = (quirks: boolean): Context => ({
  fontSize: 16,
  rootFontSize: 16,
  color: BLACK,
  dark: false,
  quirks,
})

const COMMA = parseValues(',')
const INITIAL = parseValues('initial')
const SIDES = ['Top', 'Right', 'Bottom', 'Left'] as const
const SYSTEM_FONTS = setOf('caption icon menu message-box small-caption status-bar')
const FONT_PREFIX = /^(?:normal|italic|oblique|small-caps|bold|bolder|lighter|[a-z-]*(?:condensed|expanded))$/
const LAYER_WORDS = setOf(`none left right top bottom center auto cover contain scroll fixed local repeat no-repeat
  repeat-x repeat-y space round border-box padding-box content-box text`)

const accepts = (longhand: Longhand, value: Value, context: Context): boolean =>
  PROPERTIES[longhand].parse([value], context) !== undefined

const alias = (longhand: Longhand): Expansion => ({ longhands: [longhand], share: (values) => [values] })

const sides = (...longhands: Longhand[]): Expansion => ({
  longhands,
  share: (values) => (values.length > longhands.length ? undefined : fourSides(values.map((value) => [value]))),
})

/** Each value goes to the first free longhand that takes it. Those that `isOther` matches are for one not followed. */
const anyOrder = (longhands: Longhand[], isOther?: RegExp): Expansion => ({
  longhands,
  share(values, context) {
    const parts: Parts = []
    for (const value of split(values)[0] ?? []) {
      if (isOther?.test(value.name)) continue
      const at = longhands.findIndex((longhand, index) => !parts[index] && accepts(longhand, value, context))
      if (at < 0) return undefined
      parts[at] = [value]
    }
    return parts
  },
})

/** Shares out each item of a comma-separated list by itself. */
const listed = ({ longhands, share }: Expansion): Expansion => ({
  longhands,
  share(values, context) {
    const items = allValid(split(values).map((item) => share(item, context)))
    return items && longhands.map((_, at) => items.flatMap((parts) => [...COMMA, ...(parts[at] ?? INITIAL)]).slice(1))
  },
})

const imagesIn = (values: Value[]): Value[] | undefined => {
  const images = values.filter(isImage).flatMap((image) => [...COMMA, image])
  return images.length > 0 ? images.slice(1) : undefined
}

const background: Expansion = {
  longhands: ['backgroundColor', 'backgroundImage', 'backgroundClip', 'backgroundRepeat', 'backgroundSize'],
  share(values, context) {
    const layers = split(values)
    const isLayout = (value: Value) => LAYER_WORDS.has(wordOf(value) ?? '') || parseLength(value, context)
    const [color, extra] = values.filter((value) => !isLayout(value) && !isImage(value) && value.type !== 'mark')
    if (extra || (color && !(parseColor(color, context) && layers.at(-1)?.includes(color)))) return undefined
    if (values.some((value) => value.type === 'mark' && !isMark(value, ',') && !isMark(value, '/'))) return undefined
    const first = layers[0] ?? []
    const find = (longhand: Longhand) => first.filter((value) => accepts(longhand, value, context)).slice(-1)
    const size = split(first, '/')[1]?.filter(isLayout) ?? []
    const rest = [find('backgroundClip'), find('backgroundRepeat'), size]
    return [color && [color], imagesIn(values), ...rest.map((part) => (part.length > 0 ? part : undefined))]
  },
}

const font: Expansion = {
  longhands: ['fontSize', 'lineHeight', 'fontSizeAdjust'],
  share(values) {
    if (values.length === 1 && SYSTEM_FONTS.has(wordOf(values[0]) ?? '')) return []
    const isPrefix = (value: Value) => FONT_PREFIX.test(value.name) || (!value.name && value.number >= 1)
    const start = values.findIndex((value) => !isPrefix(value))
    const [size, slash, height] = values.slice(start)
    const hasHeight = isMark(slash, '/')
    const families = values.slice(start + (hasHeight ? 3 : 1))
    const named = split(families).every((family) => family[0] && family.every(({ type }) => /word|string/.test(type)))
    return size && named ? [[size], hasHeight && height ? [height] : undefined] : undefined
  },
}

const flex: Expansion = {
  longhands: ['flexGrow', 'flexShrink', 'flexBasis'],
  share(values) {
    if (wordOf(values[0]) === 'none') return [undefined, parseValues('0')]
    const factors = values.filter((value) => value.type === 'number' && !value.name).slice(0, 2)
    const basis = values.filter((value) => !factors.includes(value))
    return [
      factors[0] ? [factors[0]] : parseValues('1'),
      factors[1] && [factors[1]],
      basis.length > 0 ? basis : parseValues('0%'),
    ]
  },
}

const LINE_PARTS = ['Width', 'Style', 'Color'] as const
const borderOf = (side: (typeof SIDES)[number]) => anyOrder(LINE_PARTS.map((part) => `border${side}${part}` as const))

/** Gives each of several groups of longhands the same values. */
const alike = (first: Expansion, ...others: Expansion[]): Expansion => ({
  longhands: [first, ...others].flatMap(({ longhands }) => longhands),
  share(values, context) {
    const parts = first.share(values, context)
    return parts && [first, ...others].flatMap(({ longhands }) => longhands.map((_, at) => parts[at]))
  },
})

const [TOP, RIGHT, BOTTOM, LEFT] = [borderOf('Top'), borderOf('Right'), borderOf('Bottom'), borderOf('Left')]

const BORDERS: Record<string, Expansion> = {
  border: alike(TOP, RIGHT, BOTTOM, LEFT),
  'border-top': TOP,
  'border-right': RIGHT,
  'border-bottom': BOTTOM,
  'border-left': LEFT,
  'border-block': alike(TOP, BOTTOM),
  'border-block-start': TOP,
  'border-block-end': BOTTOM,
  'border-inline': alike(LEFT, RIGHT),
  'border-inline-start': LEFT,
  'border-inline-end': RIGHT,
  'border-width': sides(...SIDES.map((side) => `border${side}Width` as const)),
  'border-style': sides(...SIDES.map((side) => `border${side}Style` as const)),
  'border-color': sides(...SIDES.map((side) => `border${side}Color` as const)),
  outline: anyOrder(['outlineWidth', 'outlineStyle', 'outlineColor']),
}

/** Rows, then columns. Any other form counts as one with named areas, whose items are not followed. */
const gridTemplate: Expansion = {
  longhands: ['gridTemplateRows', 'gridTemplateColumns', 'gridTemplateAreas'],
  share: (values) =>
    values.some(({ type, name }) => type === 'string' || name === 'auto-flow')
      ? [undefined, undefined, values]
      : split(values, '/').slice(0, 2),
}

const GRIDS: Record<string, Expansion> = {
  grid: gridTemplate,
  'grid-template': gridTemplate,
  'grid-row': { longhands: ['gridRowStart', 'gridRowEnd'], share: (values) => split(values, '/') },
  'grid-column': { longhands: ['gridColumnStart', 'gridColumnEnd'], share: (values) => split(values, '/') },
  'grid-area': {
    longhands: ['gridRowStart', 'gridColumnStart', 'gridRowEnd', 'gridColumnEnd'],
    share(values) {
      const [row, column, ...ends] = split(values, '/')
      return [row, column ?? (wordOf(row?.[0]) ? row : undefined), ...ends]
    },
  },
  'place-items': sides('alignItems', 'justifyItems'),
  'place-content': { longhands: ['justifyContent'], share: (values) => [values.slice(-1)] },
  'place-self': sides('alignSelf', 'justifySelf'),
}

const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

/** Logical properties are read for left-to-right, horizontal text. */
function logical(prefix: string, [top, right, bottom, left]: Longhand[]): [string, Expansion][] {
  const axes = { block: [top, bottom], inline: [left, right] } as Record<string, [Longhand, Longhand]>
  return Object.entries(axes).flatMap(([axis, [start, end]]): [string, Expansion][] => [
    [`${prefix}-${axis}`, sides(start, end)],
    [`${prefix}-${axis}-start`, alias(start)],
    [`${prefix}-${axis}-end`, alias(end)],
  ])
}

const EDGES: Record<string, Longhand[]> = {
  inset: ['top', 'right', 'bottom', 'left'],
  margin: SIDES.map((side) => `margin${side}` as const),
  padding: SIDES.map((side) => `padding${side}` as const),
}

const STANDARD = new Map<string, Expansion>([
  ...LONGHANDS.map((longhand) => [kebab(longhand), alias(longhand)] as const),
  ...Object.entries(EDGES).flatMap(([name, edges]) => [[name, sides(...edges)] as const, ...logical(name, edges)]),
  ...Object.entries<Expansion>({
    all: { longhands: LONGHANDS.filter((longhand) => longhand !== 'direction'), share: () => undefined },
    ...BORDERS,
    ...GRIDS,
    background,
    font,
    flex,
    'flex-flow': anyOrder(['flexDirection', 'flexWrap']),
    gap: sides('rowGap', 'columnGap'),
    columns: anyOrder(['columnCount', 'columnWidth']),
    overflow: sides('overflowX', 'overflowY'),
    'overflow-inline': alias('overflowX'),
    'overflow-block': alias('overflowY'),
    'inline-size': alias('width'),
    'block-size': alias('height'),
    'min-inline-size': alias('minWidth'),
    'min-block-size': alias('minHeight'),
    'max-inline-size': alias('maxWidth'),
    'max-block-size': alias('maxHeight'),
    'text-wrap': alias('textWrapMode'),
    'text-stroke': anyOrder(['textStrokeWidth', 'textStrokeColor']),
    mask: { longhands: ['maskImage', 'maskSize'], share: (values) => [imagesIn(values), split(values, '/')[1]] },
    container: { longhands: ['containerName', 'containerType'], share: (values) => split(values, '/') },
    animation: listed(
      anyOrder(
        LONGHANDS.filter((longhand) => longhand.startsWith('animation')),
        /^(?:ease(?:-in|-out|-in-out)?|linear|cubic-bezier|steps|step-start|step-end)$/,
      ),
    ),
  }),
])

const ONLY_PREFIXED = /^text-(?:fill|stroke|security)|^line-clamp/
const ALSO_PREFIXED =
  /^(?:animation|transform|mask|flex|filter|opacity|clip-path|box-s|backface|background-(?:clip|size))/

/** Every property name that is followed, as Chromium spells it. */
export const EXPANSIONS: ReadonlyMap<string, Expansion> = new Map(
  [...STANDARD].flatMap(([name, expansion]) => {
    const prefixed = [`-webkit-${name}`, expansion] as const
    if (ONLY_PREFIXED.test(name)) return [prefixed]
    return ALSO_PREFIXED.test(name) ? [prefixed, [name, expansion] as const] : [[name, expansion] as const]
  }),
)

/** The value of each longhand, or nothing if the declaration is invalid. */
export function expand({ longhands, share }: Expansion, values: Value[], quirks: boolean): Parts | undefined {
  const context = anyElement(quirks)
  const parts = values.length > 0 ? share(values, context) : undefined
  const valid = longhands.every((longhand, at) => {
    const part = parts?.[at]
    return !part || (part.length > 0 && PROPERTIES[longhand].parse(part, context) !== undefined)
  })
  return valid ? parts : undefined
}
