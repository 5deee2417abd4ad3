import { color, serializeRGB } from '@csstools/css-color-parser'
import { isTokenNode, parseComponentValue } from '@csstools/css-parser-algorithms'
import { isTokenNumeric, tokenize } from '@csstools/css-tokenizer'
import { LRUCache } from 'lru-cache'
import { TooComplex } from '../budget.ts'
import { functionOf, serialize, split, tableOf, type Value, wordOf } from './values.ts'

/** Red, green, blue and alpha in sRGB, each from 0 to 1. */
export type Color = readonly [number, number, number, number]

export interface Palette {
  /** What `currentcolor` stands for. */
  color: Color
  dark: boolean
}

export const BLACK: Color = [0, 0, 0, 1]
export const WHITE: Color = [1, 1, 1, 1]
export const TRANSPARENT: Color = [0, 0, 0, 0]
export const DARK_CANVAS: Color = [18 / 255, 18 / 255, 18 / 255, 1]

const MAX_COLOR_LENGTH = 4096

/** Chromium's system colours: light scheme, dark scheme, and the names that have them. */
const SYSTEM_COLORS = new Map(
  (
    [
      ['#fff', '#121212', 'canvas window background appworkspace menu scrollbar infobackground'],
      ['#fff', '#121212', 'activecaption inactivecaption'],
      ['#000', '#fff', 'canvastext windowtext menutext infotext captiontext fieldtext buttontext buttonborder'],
      ['#000', '#fff', 'activeborder inactiveborder windowframe threeddarkshadow threedhighlight threedshadow'],
      ['#000', '#fff', 'threedlightshadow'],
      ['#fff', '#3b3b3b', 'field'],
      ['#efefef', '#6b6b6b', 'buttonface buttonhighlight buttonshadow threedface'],
      ['#00e', '#9e9eff', 'linktext -webkit-link'],
      ['#551a8b', '#d0adf0', 'visitedtext'],
      ['#f00', '#f00', 'activetext'],
      ['#808080', '#808080', 'graytext inactivecaptiontext'],
      ['#1967d2', '#99c8ff', 'highlight selecteditem accentcolor'],
      ['#fff', '#3b3b3b', 'highlighttext selecteditemtext accentcolortext'],
      ['#ff0', '#ff0', 'mark'],
      ['#000', '#000', 'marktext'],
    ] as const
  ).flatMap(([light, dark, names]) => names.split(' ').map((name) => [name, { light, dark }] as const)),
)

const COLOR_FUNCTION = /^(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color|color-mix|contrast-color|light-dark|alpha)$/
const COMMON = tableOf({ transparent: TRANSPARENT, black: BLACK, white: WHITE })

const resolved = new LRUCache<string, Color | false>({ max: 2000, memoMethod: (text) => convert(text) })

export const clamp = (amount: number): number => Math.max(0, Math.min(amount || 0, 1))

export const serializeColor = ([red, green, blue, alpha]: Color): string =>
  `color(srgb ${red} ${green} ${blue} / ${alpha})`

export function parseColor(value: Value | undefined, palette: Palette): Color | undefined {
  if (value?.type !== 'hash' && value?.type !== 'word' && !COLOR_FUNCTION.test(functionOf(value) ?? ''))
    return undefined
  const word = wordOf(value)
  const known = word === 'currentcolor' ? palette.color : COMMON.get(word)
  if (known || !value) return known
  // The leading space makes a copy, so that the cache does not keep a whole page alive through a slice of it.
  const text = ` ${inContext([value], palette)}`
  if (text.length > MAX_COLOR_LENGTH) throw new TooComplex()
  return resolved.memo(text) || undefined
}

/** Writes a colour without the keywords whose meaning depends on the element. */
function inContext(values: Value[], palette: Palette): string {
  return serialize(values, (value) => {
    if (wordOf(value) === 'currentcolor') return serializeColor(palette.color)
    if (functionOf(value) === 'light-dark') return inContext(split(value.children)[palette.dark ? 1 : 0] ?? [], palette)
    return SYSTEM_COLORS.get(wordOf(value) ?? '')?.[palette.dark ? 'dark' : 'light']
  })
}

function convert(text: string): Color | false {
  const node = parseComponentValue(tokenize({ css: text.trim() }))
  const data = node && color(node)
  if (!data || typeof data.alpha !== 'number') return false
  const [red = 0, green = 0, blue = 0] = serializeRGB(data, false).value.flatMap((part) =>
    isTokenNode(part) && isTokenNumeric(part.value) ? [part.value[4].value / 255] : [],
  )
  return [clamp(red), clamp(green), clamp(blue), clamp(data.alpha)]
}
