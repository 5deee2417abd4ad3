import { html } from 'parse5'
import { attribute, type Element, hasAttribute, isHtml } from '../tree.ts'
import { type Color, serializeColor } from './colors.ts'
import { setOf } from './values.ts'

const byName = (rows: Record<string, string>): ReadonlyMap<string, string> => {
  const styles = new Map<string, string>()
  for (const [names, css] of Object.entries(rows)) {
    for (const name of names.split(' ')) styles.set(name, `${styles.get(name) ?? ''}${css};`)
  }
  return styles
}

/** The browser's own style sheet, from the Rendering section of the HTML Standard. */
const HTML_STYLES = byName({
  'area base basefont datalist head link meta noembed noframes param rp script style template title': 'display:none',
  'address article aside blockquote body center dd details dialog dir div dl dt fieldset figcaption': 'display:block',
  'figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend listing main menu nav ol': 'display:block',
  'optgroup option p plaintext pre search section summary ul xmp frameset': 'display:block',
  'audio button canvas embed iframe img input marquee meter progress select textarea video': 'display:inline-block',
  html: 'color:canvastext',
  body: 'margin:8px',
  li: 'display:list-item',
  slot: 'display:contents',
  table: 'display:table;text-indent:0;box-sizing:border-box',
  caption: 'display:table-caption',
  colgroup: 'display:table-column-group',
  col: 'display:table-column',
  'thead tbody tfoot': 'display:table-row-group;vertical-align:middle',
  tr: 'display:table-row',
  'td th': 'display:table-cell',
  'tr td th': 'vertical-align:inherit',
  'center th caption': 'text-align:center',
  'p dl ul ol menu pre blockquote figure h3 h4 h5 h6': 'margin-block:1em',
  'ul ol menu dir': 'padding-left:40px',
  'dd blockquote figure': 'margin-left:40px',
  h1: 'font-size:2em;margin-block:.67em',
  h2: 'font-size:1.5em;margin-block:.83em',
  h3: 'font-size:1.17em',
  h5: 'font-size:.83em',
  h6: 'font-size:.67em',
  'small sub sup': 'font-size:smaller',
  big: 'font-size:larger',
  rt: 'font-size:50%',
  'pre listing plaintext xmp': 'white-space:pre',
  nobr: 'white-space:nowrap',
  mark: 'background-color:mark;color:marktext',
  'button input select textarea': 'font:13.33px a;letter-spacing:normal;text-indent:0;text-shadow:none',
  'button select': 'color:buttontext;background-color:buttonface;box-sizing:border-box',
  'input textarea': 'color:fieldtext;background-color:field',
  input: 'white-space:nowrap;overflow:clip!important',
  marquee: 'overflow:hidden!important',
  textarea: 'white-space:pre-wrap;overflow:auto',
  'iframe canvas video': 'width:300px;height:150px',
  dialog: 'position:absolute;color:canvastext;background-color:canvas',
})

const SVG_STYLES = byName({
  'svg foreignObject': 'overflow:hidden',
  'text foreignObject': 'display:block',
  text: 'white-space:nowrap',
})

const BLOCKS = new Set(
  [...HTML_STYLES].flatMap(([name, css]) => (/display:(?:block|list|table)/.test(css) ? name : [])),
)

export const isBlockByDefault = ({ tagName }: Element): boolean => BLOCKS.has(tagName) || tagName === 'text'

const SHOWS_FIRST_CHILD = setOf('semantics maction')
const POPOVER = 'position:fixed;color:canvastext;background-color:canvas;'
const QUIRKY_TABLE = 'font-size:medium;line-height:normal;white-space:normal;text-align:start;'

/** The declarations that the browser gives an element. In quirks mode a table takes its colour from the body. */
export function defaultsOf(element: Element, quirks: boolean, bodyColor: Color): string {
  const { tagName, parent } = element
  if (element.namespaceURI === html.NS.SVG) return SVG_STYLES.get(tagName) ?? ''
  if (!isHtml(element)) {
    if (element.previous && SHOWS_FIRST_CHILD.has(parent?.tagName ?? '')) return 'display:none'
    return tagName === 'mphantom' ? 'visibility:hidden' : ''
  }
  let css = HTML_STYLES.get(tagName) ?? ''
  if (quirks && tagName === 'table') css += `${QUIRKY_TABLE}color:${serializeColor(bodyColor)};`
  if (tagName === 'dialog' && !hasAttribute(element, 'open')) css += 'display:none;'
  for (const { name, value } of element.attrs) {
    if (name === 'href' && tagName === 'a') css += 'color:linktext;'
    else if (name === 'dir' && value.toLowerCase() === 'rtl') css += 'direction:rtl;'
    else if (name === 'popover') css += tagName === 'dialog' ? POPOVER : `${POPOVER}display:none;`
  }
  if (tagName === 'input' && attribute(element, 'type')?.toLowerCase() === 'hidden') css += 'display:none!important;'
  return css
}
