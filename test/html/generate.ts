import { page, SENTENCE } from './support.ts'

/** Declarations that hide text, that look as if they did, and that undo or depend on one another. */
const DECLARATIONS = `
  display:none | display:block | display:inline | display:inline-block | display:flex | display:grid | display:contents
  display:table | display:bogus | display:revert | display:var(--d,block) | --d:none | --d:inline | all:unset | all:revert
  visibility:hidden | visibility:visible | visibility:collapse | visibility:inherit | content-visibility:hidden
  opacity:0 | opacity:.01 | opacity:.9 | opacity:1 | opacity:calc(1 - 1) | filter:opacity(0) | filter:blur(20px)
  filter:invert(1) | filter:grayscale(1) | filter:brightness(0) | mix-blend-mode:multiply | mix-blend-mode:difference
  mask-image:linear-gradient(#0000,#0000) | mask-image:linear-gradient(#000,#000)
  font-size:0 | font-size:1px | font-size:14px | font-size:1rem | font-size:110% | font-size:calc(1px * 18) | font:0/0 a
  font:bold 15px/1.4 sans-serif | font-size:-2px | font-size:initial | line-height:1.5 | letter-spacing:1px
  color:#fff | color:#fefefd | color:#000 | color:navy | color:transparent | color:rgb(0 0 0 / 1%) | color:hsl(0 0% 100%)
  color:oklch(.3 .1 250) | color:color-mix(in srgb,white 99%,black) | color:inherit | color:initial | color:var(--c,#222)
  --c:white | --c:#111 | color:whte | -webkit-text-fill-color:#fff | text-shadow:1px 1px 0 #000 | -webkit-text-stroke:1px red
  background:#fff | background:#000 | background:navy | background-color:rgb(0 0 0 / 80%) | background:none
  background:currentcolor | background:linear-gradient(#000,#111) | background:var(--c) | background:url(none.png)
  position:absolute | position:relative | position:static | position:absolute;left:-9999px | position:fixed;top:-500px
  left:-9999px | top:-9999px | left:20px | top:10px | position:absolute;right:200vw | z-index:1 | float:left
  margin-left:-9999px | margin-top:-9999px | margin:12px | padding:10px | text-indent:-9999px | text-indent:2em | text-indent:0
  height:0 | height:0;overflow:hidden | max-height:0;overflow:hidden | width:0;overflow:hidden | overflow:hidden
  overflow:visible | height:120px | min-height:60px | width:700px | width:1px;height:1px;overflow:hidden | white-space:nowrap
  clip:rect(0,0,0,0) | clip:auto | clip-path:inset(50%) | clip-path:inset(0) | clip-path:circle(0) | clip-path:none
  transform:scale(0) | transform:scale(.95) | transform:translateX(-200vw) | transform:none | transform:rotateX(90deg)
  scale:0 | scale:1 | translate:0 -9999px | translate:4px 4px | rotate:1deg | text-align:center`
  .trim()
  .split(/\s*[|\n]\s*/)

const TAGS = ['div', 'div', 'div', 'section', 'span', 'span', 'b', 'blockquote', 'x-note', 'label']
const ATTRIBUTES = ['hidden', 'title="hidden"', 'data-hidden', 'lang="en"']

/** Markup around the rest, which goes in place of the `…`. */
const WRAPPERS = [
  '<details><summary>More</summary>…</details>',
  '<details open><summary>More</summary>…</details>',
  '<table><tr><td>…</td></tr></table>',
  '<table bgcolor="#000"><tr><td>…</td></tr></table>',
  '<ul><li>One<li>…</ul>',
  '<font color="white">…</font>',
  '<a href="#top" style="text-decoration:none">…</a>',
  '<dialog>…</dialog>',
  '<template>…</template>',
  '<canvas>…</canvas>',
  '<object>…</object>',
  '<div><template shadowrootmode="open"><slot></slot></template>…</div>',
  '<div><template shadowrootmode="open">Other</template>…</div>',
]

/** Rules for the element whose class is `$`. Some match and some only seem to. */
const RULES = [
  ...['.$', '#$', 'body .$', '[class~="$"]', ':is(.$,.z)', ':where(.$)', '.$:not(.z)', '.$:first-child', 'h1 ~ * .$'],
  ...['.$:hover', '.z .$', '.$.z', '.$,:bogus', ':has(> .$):not(body)', '.$::after', '.$:nth-child(odd)'],
].map((selector) => `${selector}{…}`)
const NESTED = ['body{.${…}}', '.${&:not(.z){…}}', '.${@media screen{…}}', '@scope (body){.${…}}']
const CONDITIONS = [
  ...[
    '@media screen',
    '@media print',
    '@media (min-width:900px)',
    '@media (max-width:600px)',
    '@media (width >= 60em)',
  ],
  ...['@supports (display:grid)', '@supports not (color:red)', '@layer a', '@layer b', '@layer a.b'],
]

/** Mulberry32. */
function randomFrom(seed: number): () => number {
  let state = seed
  return () => {
    state = (state + 0x6d2b79f5) | 0
    let bits = Math.imul(state ^ (state >>> 15), 1 | state)
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32
  }
}

/** Pages that each hold the sentence once, inside up to three elements with random styles from attributes and rules. */
export function generatePages(seed: number, count: number): string[] {
  const random = randomFrom(seed)
  const chance = (odds: number) => random() < odds
  const pick = <T>(list: T[]): T => list[Math.floor(random() * list.length)]!
  const some = (most: number, make: () => string) => Array.from({ length: 1 + Math.floor(random() * most) }, make)
  const declarations = () => some(2, () => pick(DECLARATIONS) + (chance(0.1) ? '!important' : '')).join(';')
  const rule = (name: string): string => {
    const css = pick(chance(0.15) ? NESTED : RULES)
      .replaceAll('$', name)
      .replace('…', declarations())
    return chance(0.3) ? `${pick(CONDITIONS)}{${css}}` : css
  }
  return Array.from({ length: count }, () => {
    let [markup, sheet] = [SENTENCE, '']
    for (const name of ['p', 'q', 'r'].slice(0, 1 + Math.floor(random() * 3))) {
      const tag = pick(TAGS)
      const style = chance(0.55) ? ` style="${declarations()}"` : ''
      if (chance(0.6)) sheet += some(2, () => rule(name)).join('')
      markup = `<${tag} class="${name}" id="${name}"${style} ${chance(0.08) ? pick(ATTRIBUTES) : ''}>${markup}</${tag}>`
      if (chance(0.12)) markup = pick(WRAPPERS).replace('…', markup)
    }
    return page(`<style>${sheet}</style><main>${markup}</main>`, chance(0.15) ? '' : undefined)
  })
}
