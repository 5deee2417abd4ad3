import { type Element, isHtml, isSvg } from '../tree.ts'
import { parseColor } from './colors.ts'
import type { Declaration } from './sheet.ts'
import { anyElement } from './shorthands.ts'
import { parseValues, setOf, tableOf } from './values.ts'

type Hint = (value: string, element: Element) => Declaration | undefined

const NONE: Declaration[] = []
const FONT_SIZES = [10, 13, 16, 18, 24, 32, 48]

/** A hint that the listed elements take, or any element if `names` is empty. */
function on(names: string, property: string, convert: (value: string) => string | undefined = (value) => value): Hint {
  const takers = names ? setOf(names) : undefined
  return (written, { tagName }) => {
    const value = !takers || takers.has(tagName) ? convert(written) : undefined
    return value === undefined ? undefined : { property, value }
  }
}

/** The HTML Standard's "rules for parsing a legacy colour value", by which any text at all is some colour. */
export function legacyColor(written: string): string | undefined {
  const text = written.trim().slice(0, 128)
  if (!text || /^transparent$/i.test(text)) return undefined
  const isName = /^[a-z]+$/i.test(text) && parseColor(parseValues(text)[0], anyElement(false))
  if (isName || /^#[\da-f]{3}$/i.test(text)) return text
  const digits = text.replace(/^#/, '').replace(/[^\da-f]/gi, '0')
  const size = Math.ceil(digits.length / 3) || 1
  let parts = [0, 1, 2].map((at) =>
    digits
      .padEnd(3 * size, '0')
      .slice(at * size, (at + 1) * size)
      .slice(-8),
  )
  while (parts.every((part) => part.length > 2 && part[0] === '0')) parts = parts.map((part) => part.slice(1))
  return `#${parts.map((part) => part.slice(0, 2).padStart(2, '0')).join('')}`
}

function legacySize(written: string): string | undefined {
  const [, sign, digits] = /^\s*([+-]?)(\d+)/.exec(written) ?? []
  const step = sign ? 3 + Number(sign + digits) : Number(digits)
  return digits && `${FONT_SIZES[Math.max(1, Math.min(step, 7)) - 1]}px`
}

function dimension(written: string): string | undefined {
  const [, number, percent] = /^\s*(\d+(?:\.\d+)?)(%?)/.exec(written) ?? []
  return number && number + (percent || 'px')
}

/** The first of these hints that the element takes. */
const either =
  (...hints: Hint[]): Hint =>
  (value, element) =>
    hints.map((hint) => hint(value, element)).find(Boolean)

function lines(written: string): string | undefined {
  const count = Number.parseInt(written, 10)
  return count > 0 ? `${1.15 * count}em` : undefined
}

const SIZED = 'img iframe video canvas embed object marquee'

const nonZero = (written: string): string | undefined => (Number.parseFloat(written) ? dimension(written) : undefined)

const HTML_HINTS = tableOf<Hint>({
  hidden: (value) =>
    /^until-found$/i.test(value)
      ? { property: 'content-visibility', value: 'hidden' }
      : { property: 'display', value: 'none' },
  color: on('font', 'color', legacyColor),
  size: on('font', 'font-size', legacySize),
  rows: on('textarea', 'height', lines),
  clear: on('br', 'clear', (side) => side.replace(/^all$/i, 'both')),
  text: on('body', 'color', legacyColor),
  bgcolor: on('body table thead tbody tfoot tr td th marquee', 'background-color', legacyColor),
  background: on('body table thead tbody tfoot tr td th', 'background-image', (url) => (url ? 'url(a)' : undefined)),
  width: either(on(`${SIZED} col colgroup`, 'width', dimension), on('table td th', 'width', nonZero)),
  height: on(`${SIZED} table tr td th`, 'height', dimension),
  align: either(
    on('div p h1 h2 h3 h4 h5 h6 td th tr', 'text-align'),
    on('img table', 'float', (side) => /^(?:left|right)$/i.exec(side)?.[0]),
    on('img', 'vertical-align'),
  ),
  valign: on('thead tbody tfoot tr td th', 'vertical-align'),
  nowrap: on('td th', 'white-space', () => 'nowrap'),
})

const withUnit = (value: string): string => value.trim().replace(/^[\d.]+$/, '$&px')

/** SVG writes transforms without units, and may separate their arguments with spaces. */
const svgTransform = (value: string): string =>
  value.replace(/,?\s?([a-z]{1,9})\s?\(([^()]*)\)/gi, (_, name: string, list: string) => {
    const numbers = list.match(/[+-]?(?:\d*\.\d+|\d+)(?:e[+-]?\d+)?/gi) ?? []
    const [angle, x = 0, y = 0] = numbers
    if (name === 'rotate') return ` translate(${x}px,${y}px) rotate(${angle}deg) translate(${-x}px,${-y}px)`
    const unit = name === 'translate' ? 'px' : name.startsWith('skew') ? 'deg' : ''
    return ` ${name}(${numbers.map((number) => number + unit).join()})`
  })

const SVG_PROPERTIES = `display visibility opacity color fill fill-opacity stroke stroke-opacity stroke-width clip-path
  mask filter overflow text-anchor`

const SVG_HINTS = tableOf<Hint>({
  ...Object.fromEntries(Array.from(setOf(SVG_PROPERTIES), (name) => [name, on('', name)])),
  'font-size': on('', 'font-size', withUnit),
  width: on('svg rect foreignObject image', 'width', withUnit),
  height: on('svg rect foreignObject image', 'height', withUnit),
  transform: on('', 'transform', svgTransform),
})

const MATH_HINTS = tableOf<Hint>({
  mathcolor: on('', 'color'),
  mathbackground: on('', 'background-color'),
  mathsize: on('', 'font-size'),
  display: on('math', 'display'),
})

/** The declarations that an element's presentational attributes stand for. `linkColor` is the body's `link`. */
export function hintsOf(element: Element, linkColor: string | undefined): Declaration[] {
  if (element.attrs.length === 0) return NONE
  const table = isHtml(element) ? HTML_HINTS : isSvg(element) ? SVG_HINTS : MATH_HINTS
  let hints = NONE
  for (const { name, value } of element.attrs) {
    const isLink = name === 'href' && element.tagName === 'a'
    const hint = isLink && linkColor ? { property: 'color', value: linkColor } : table.get(name)?.(value, element)
    if (hint) hints = [...hints, hint]
  }
  return hints
}
