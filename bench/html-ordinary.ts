// Reads the ordinary pages and the HTML of the mails in a data folder, and compares what is seen with Chromium.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { chromium } from 'playwright-core'
import PostalMime from 'postal-mime'
import { readHtml } from '../src/content/html/read.ts'
import { DEFAULT_LIMITS } from '../src/limits.ts'
import { scan } from '../src/scan/scan.ts'

const [folder, executablePath = '/usr/bin/chromium'] = process.argv.slice(2)
if (!folder) throw new Error('Usage: tsx bench/html-ordinary.ts DATA_FOLDER [CHROMIUM]')

/** Runs in the page. Each text node, and whether some of it has a box that is on the page and not clipped away. */
const TEXT_NODES = `(() => {
  const isShown = (node) => {
    let element = node.parentElement
    while (getComputedStyle(element).display === 'contents') element = element.parentElement
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false
    if (parseFloat(getComputedStyle(element).fontSize) < 5) return false
    const range = document.createRange()
    range.selectNode(node)
    let { left, top, right, bottom } = range.getBoundingClientRect()
    let escapes = false
    for (let at = element; at && at !== document.body; at = at.parentElement) {
      const style = getComputedStyle(at)
      if (style.clip.startsWith('rect') && style.position === 'absolute') return false
      if (style.position !== 'static') escapes = false
      if (!escapes && /hidden|clip/.test(style.overflow) && style.display !== 'inline') {
        const box = at.getBoundingClientRect()
        ;[left, top] = [Math.max(left, box.left), Math.max(top, box.top)]
        ;[right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)]
      }
      if (/absolute|fixed/.test(style.position)) escapes = true
    }
    return Math.min(right, 1280) - Math.max(left, 0) > 3 && bottom - Math.max(top, 0) > 3
  }
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  const nodes = []
  while (walker.nextNode()) {
    const node = walker.currentNode
    if (!/^(script|style|noscript|option|textarea)$/.test(node.parentElement.localName)) nodes.push([node.data, isShown(node)])
  }
  return nodes
})()`

const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '')

async function* documents(data: string): AsyncGenerator<[name: string, html: string]> {
  for (const name of readdirSync(join(data, 'pages'))) {
    yield [name, gunzipSync(readFileSync(join(data, 'pages', name))).toString()]
  }
  for (const name of readdirSync(join(data, 'mail'))) {
    const { html } = await PostalMime.parse(readFileSync(join(data, 'mail', name)))
    if (html) yield [name, html]
  }
}

const browser = await chromium.launch({
  executablePath,
  args: ['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server', '--disable-gpu'],
})
const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, offline: true })
let served = { url: '', html: '' }
// The page comes from memory, under a policy that runs no script. Every other request is aborted.
await context.route('**', (route) => {
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': "script-src 'none'" }
  return route.request().url() === served.url ? route.fulfill({ body: served.html, headers }) : route.abort('aborted')
})
const page = await context.newPage()

const total = { documents: 0, notClean: 0, shown: 0, fenced: 0, lost: 0, unshown: 0, leaked: 0 }
for await (const [name, html] of documents(folder)) {
  served = { url: `https://page.invalid/${total.documents}`, html }
  await page.goto(served.url, { waitUntil: 'domcontentloaded' })
  const nodes = (await page.evaluate<[string, boolean][]>(TEXT_NODES)).map(([text, isShown]) => ({
    text: letters(text),
    isShown,
  }))
  const reading = await readHtml(html, { limits: DEFAULT_LIMITS, readPart: async () => undefined })
  const visible = letters(reading.visible.replace(/\]\([^\s]*\)/g, ''))
  const withLinks = letters(reading.visible)
  const hidden = reading.hidden.map((entry) => ({
    ...entry,
    text: entry.use === 'technical' ? '' : letters(entry.text),
  }))
  const drawn = nodes.map(({ text, isShown }) => (isShown ? text : '')).join('')
  const notes: string[] = []
  for (const { text, isShown } of nodes) {
    total[isShown ? 'shown' : 'unshown'] += text.length
    const isContent = visible.includes(text) || withLinks.includes(text)
    if (isShown && !isContent) {
      const carrier = hidden.find((entry) => entry.text.includes(text))?.carrier
      total[carrier ? 'fenced' : 'lost'] += text.length
      notes.push(`${carrier ?? 'lost'}: ${text.slice(0, 50)}`)
    } else if (!isShown && text.length > 30 && isContent && !drawn.includes(text)) {
      total.leaked += text.length
      notes.push(`not drawn, yet content: ${text.slice(0, 50)}`)
    }
  }
  const { trust } = await scan(html, { type: 'text/html', detector: 'none' })
  total.documents++
  if (trust !== 'clean') total.notClean++
  if (trust !== 'clean' || notes.length > 0)
    console.log(`${name}: ${trust}, ${notes.length} differ\n  ${notes.slice(0, 6).join('\n  ')}`)
}
await browser.close()

console.log(`${total.documents} documents, of which ${total.notClean} are not clean without a detector.`)
console.log(
  `Chromium gives ${total.shown} letters a box in view: ${total.fenced} went to the fence and ${total.lost} were lost.`,
)
console.log(`It gives ${total.unshown} letters none: ${total.leaked} were passed as content.`)
