// A generated document of each format, of about the size that is asked for.
import { pdf, stream, text } from '../../test/content/pdf-builder.ts'
import { below, filling, paragraph, phrase, pick, prose, sentence, several } from './words.ts'

const title = () => phrase('The {kind} {thing}')
const path = () => phrase('/{thing}/{n}')
const address = () => phrase('{thing}{n}@example.com')
const tags = (name: string, most: number, make: () => string) =>
  several(most, () => `<${name}>${make()}</${name}>`).join('')

const MARKDOWN_BLOCKS = [
  paragraph,
  () => `${sentence()} See [${title()}](https://example.com${path()}), and *${sentence()}*`,
  () => `## ${title()}`,
  () => several(4, () => `- ${sentence()}`).join('\n'),
  () => `\`\`\`js\n${several(4, () => phrase('const {thing} = await {do}({n})')).join('\n')}\n\`\`\``,
  () => `| Item | Count |\n|---|---|\n${several(5, () => phrase('| {thing} | {n} |')).join('\n')}`,
]

const markdown = (bytes: number) => filling(bytes, () => `${pick(MARKDOWN_BLOCKS)()}\n\n`).join('')

const CLASSES = 300
const className = () => `c${below(CLASSES)}`
const link = () => `<a class="${className()}" href="${path()}" data-track="${below(1e6)}">${title()}</a>`

const DECLARATIONS = [
  ...['margin:{n}px auto', 'padding:0 1em', 'color:#333', 'background:#f4f4f4', 'display:flex', 'font-size:1.1rem'],
  ...['border:1px solid var(--line)', 'line-height:1.5', 'max-width:calc(100% - 2em)', 'position:relative'],
].map((frame) => () => frame.replace('{n}', `${below(24)}`))

const SELECTORS = [
  () => `.${className()}`,
  () => `.${className()} > .${className()}`,
  () => `.${className()} a:hover`,
  () => `.${className()} li:nth-child(odd)`,
]

function rule(): string {
  const plain = `${pick(SELECTORS)()}{${several(4, () => pick(DECLARATIONS)()).join(';')}}\n`
  return below(8) === 0 ? `@media (min-width:${400 + below(1200)}px){${plain}}` : plain
}

export const styleSheet = (bytes: number): string =>
  `:root{--line:#ddd}.menu{display:none}${filling(bytes, rule).join('')}`

const HTML_BLOCKS = [
  () => `<h2>${title()}</h2><p>${paragraph()}</p>`,
  () => `<p class="${className()}">${sentence()} ${link()} <em>${sentence()}</em></p>`,
  () => `<nav><ul class="${pick(['menu', className()])}">${tags('li', 8, link)}</ul></nav>`,
  () => `<table>${tags('tr', 4, () => tags('td', 4, () => phrase('{thing} {n}')))}</table>`,
  () => `<figure><img src="${path()}.jpg" alt="${title()}"><figcaption>${sentence()}</figcaption></figure>`,
  () =>
    `<script>window.track({id:${below(1e9)},at:"${path()}"},function(e){return e.ok&&e.next(${below(99)})})</script>`,
  () => `<!-- ${title()} --><svg width="16" height="16"><path d="M${below(16)} 0L16 ${below(16)}Z"/></svg>`,
]

export function html(bytes: number, head = `<style>${styleSheet(Math.min(bytes / 8, 60_000))}</style>`): string {
  const block = () => `<div class="${className()} ${className()}"><div>${pick(HTML_BLOCKS)()}</div></div>\n`
  const start = `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title()}</title>${head}<body>`
  return start + filling(bytes - Buffer.byteLength(start), block).join('')
}

export const record = () => ({
  id: below(1e9),
  from: address(),
  subject: title(),
  unread: below(2) === 0,
  url: `https://example.com${path()}`,
  body: sentence(),
})

const json = (bytes: number) =>
  `[${filling(bytes - 2, () => `${JSON.stringify(record())},`)
    .join('')
    .slice(0, -1)}]`

/** A plain and an HTML version. Past `bodyBytes`, the rest is a picture, as it is in large mail. */
export function mail(bytes: number, bodyBytes = bytes): string {
  const part = (type: string, body: string | Buffer) =>
    `Content-Type: ${type}\r\nContent-Transfer-Encoding: base64\r\n\r\n${Buffer.from(body).toString('base64').replace(/.{76}/g, '$&\r\n')}`
  const multipart = (kind: string, parts: string[]) =>
    `Content-Type: multipart/${kind}; boundary=${kind}\r\n\r\n${parts.map((it) => `--${kind}\r\n${it}\r\n`).join('')}--${kind}--\r\n`
  const lines = filling(bodyBytes / 3, paragraph)
  const body = multipart('alternative', [
    part('text/plain; charset=utf-8', lines.join('\n\n')),
    part('text/html; charset=utf-8', lines.map((line) => `<p style="color:#222">${line}</p>`).join('')),
  ])
  const headers = `From: ${address()}\r\nTo: ${address()}\r\nSubject: ${title()}\r\nMIME-Version: 1.0\r\n`
  if (bodyBytes === bytes) return headers + body
  const picture = Buffer.alloc(Math.floor((bytes - body.length - 1000) * 0.73), sentence())
  return headers + multipart('mixed', [body, part('image/jpeg; name=photo.jpg', picture)])
}

const PAGE_LINES = 50

/** Pages of text. The rest, up to `fileBytes`, is a picture on the last page. */
function report(bytes: number, fileBytes = bytes): Buffer {
  const line = () =>
    sentence()
      .replace(/[^ -~]|[()]/g, '')
      .slice(0, 95)
  const page = () => Array.from({ length: PAGE_LINES }, (_, at) => text(line(), 60, 740 - at * 14, 10)).join('\n')
  // Each page also has its objects and their rows in the table.
  const pages = filling(bytes * 0.94, page)
  if (fileBytes === bytes) return pdf(pages)
  const side = Math.floor(Math.sqrt((fileBytes - bytes) / 3))
  const picture = stream(
    'abc'.repeat(side * side),
    `/Subtype /Image /Width ${side} /Height ${side} /ColorSpace /DeviceRGB /BitsPerComponent 8`,
  )
  const last = `q 400 0 0 400 100 100 cm /Photo Do Q ${text(line())}`
  return pdf([...pages, last], { objects: [picture], resources: '/XObject << /Photo 10 0 R >>' })
}

export interface Format {
  type: string
  extension: string
  make(bytes: number): string | Buffer
}

export const FORMATS = {
  Text: { type: 'text/plain', extension: 'txt', make: prose },
  Markdown: { type: 'text/markdown', extension: 'md', make: markdown },
  HTML: { type: 'text/html', extension: 'html', make: html },
  JSON: { type: 'application/json', extension: 'json', make: json },
  Mail: { type: 'message/rfc822', extension: 'eml', make: mail },
  PDF: { type: 'application/pdf', extension: 'pdf', make: report },
} satisfies Record<string, Format>
