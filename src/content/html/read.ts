import { type DefaultTreeAdapterTypes, parse } from 'parse5'
import type { Hidden, Reader } from '../reading.ts'

type Node = DefaultTreeAdapterTypes.ChildNode

const BLOCK = /^(p|div|h[1-6]|li|tr|br|pre|section|article|blockquote|table|ul|ol)$/
const EVERYDAY = /(?:^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(?:;|$))/i
const UNUSUAL = /(?:^|;)\s*(font-size\s*:\s*[01](?:px)?|color\s*:\s*(?:#fff|#ffffff|white|transparent))\s*(?:;|$)/i

/** Splits a page or a fragment into the Markdown that a person sees and the text that they do not. */
export const readHtml: Reader = (input, context) => {
  const html = typeof input === 'string' ? input : new TextDecoder(context.charset).decode(input)
  const page = { text: '' }
  const hidden: Hidden[] = []
  const links: string[] = []
  const hide = (carrier: string, use: Hidden['use'], text = '') => {
    const entry = { carrier, use, text }
    hidden.push(entry)
    return entry
  }
  const todo: [Node | string, { text: string }][] = parse(html)
    .childNodes.toReversed()
    .map((node) => [node, page])
  for (let next = todo.pop(); next; next = todo.pop()) {
    let [node, out] = next
    if (typeof node === 'string') out.text += node
    else if ('value' in node) out.text += node.value.replace(/[ \t\r\n]+/g, ' ')
    else if ('data' in node) hide('comment', 'everyday', node.data)
    else if ('tagName' in node) {
      const attributes = new Map(node.attrs.map(({ name, value }) => [name, value]))
      const style = attributes.get('style') ?? ''
      const href = attributes.get('href') ?? ''
      if (/^(script|style|title)$/.test(node.tagName)) out = hide(node.tagName, 'technical')
      else if (attributes.has('hidden') || EVERYDAY.test(style)) out = hide('display-none', 'everyday')
      else if (UNUSUAL.test(style)) out = hide('low-contrast', 'unusual')
      if (BLOCK.test(node.tagName)) {
        out.text += `\n\n${/^h\d/.test(node.tagName) ? `${'#'.repeat(Number(node.tagName[1]))} ` : ''}`
        todo.push(['\n\n', out])
      } else if (href && out === page && URL.canParse(href, context.source)) {
        links.push(new URL(href, context.source).href)
        out.text += '['
        todo.push([`](${links.at(-1)})`, out])
      }
      for (const child of node.childNodes.toReversed()) todo.push([child, out])
    }
  }
  const tidy = (text: string) => text.replace(/ ?\n[ \n]*/g, '\n\n').trim()
  return {
    visible: tidy(page.text),
    hidden: hidden.map((entry) => ({ ...entry, text: tidy(entry.text) })).filter(({ text }) => text),
    unread: [],
    links,
  }
}
