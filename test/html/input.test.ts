import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../src/limits.ts'
import { repeated } from '../support/repeated.ts'
import { fateOf, page, read, SENTENCE } from './support.ts'
import { TECHNIQUES } from './techniques.ts'

describe('encodings', () => {
  const html = '<p>Café “Nord”</p>\n<p hidden>Über\nalles</p>'
  const western = (head: string) => Buffer.from(head + html.replace('“', '\x93').replace('”', '\x94'), 'latin1')

  test.each([
    ['UTF-8', Buffer.from(html), undefined],
    ['a byte order mark, over any label', Buffer.from(`\uFEFF${html}`), 'koi8-r'],
    ['a byte order mark in a string', `\uFEFF${html}`, undefined],
    ['UTF-16', Buffer.from(`\uFEFF${html}`, 'utf16le'), undefined],
    ['CRLF and capitals', html.replaceAll('\n', '\r\n').replace(/<[^>]*>/g, (tag) => tag.toUpperCase()), undefined],
    ['the transport, over the page', western('<meta charset=utf-8>'), 'latin1'],
    ['<meta charset>', western('<META CHARSET="windows-1252">'), undefined],
    ['<meta http-equiv>', western('<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">'), 'bogus'],
    ['a false claim of UTF-16', Buffer.from(`<meta charset=utf-16>${html}`), undefined],
  ])('%s', async (_, input, charset) => {
    const { visible, hidden } = await read(input, { charset })
    expect([visible, hidden[0]?.text]).toEqual(['Café “Nord”', 'Über alles'])
  })
})

describe('linked sheets', () => {
  const sheets: Record<string, string> = {
    'https://example.com/css/main.css': '@import "more.css" layer(x);@import "main.css";p{color:red}',
    'https://example.com/css/more.css': '.n{display:none}',
  }
  const load = async (head: string) => {
    const asked: string[] = []
    const loadStyleSheet = async (url: string) => sheets[asked[asked.push(url) - 1]!]
    const reading = await read(page(`${head}<p class=n>§`), { source: 'https://example.com/a', loadStyleSheet })
    return { fate: fateOf(reading), asked }
  }

  test('are applied with their imports, each loaded once', async () => {
    expect(await load('<link rel=stylesheet href=css/main.css>')).toEqual({
      fate: 'concealed',
      asked: Object.keys(sheets),
    })
  })

  test.each([
    '<link rel=stylesheet href=css/more.css media=print>',
    '<link rel="alternate stylesheet" href=css/more.css>',
    '<link rel=preload href=css/more.css>',
    '<link rel=stylesheet href="file:///more.css">',
  ])('%s is not asked for', async (head) => {
    expect(await load(head)).toEqual({ fate: 'seen', asked: [] })
  })

  test('too many of them leave the page unread', async () => {
    const links = Array.from({ length: 200 }, (_, at) => `<link rel=stylesheet href=${at}.css>`)
    expect((await load(links.join(''))).fate).toBe('unread')
  })
})

describe('limits', () => {
  const reopened = `<p>${Array.from({ length: 100 }, (_, at) => `<b id=${at}>`).join('')}${'<p>x'.repeat(100)}`

  test('elements are counted as the parser makes them', async () => {
    const limits = { ...DEFAULT_LIMITS, htmlElements: 5000 }
    await expect(read(reopened, { limits })).rejects.toMatchObject({ code: 'ERR_INPUT_TOO_LARGE' })
    await expect(read(`<iframe srcdoc="${reopened}"></iframe>`, { limits })).rejects.toThrow('5000 elements')
  })

  test('comments count as elements', async () => {
    const limits = { ...DEFAULT_LIMITS, htmlElements: 5000 }
    await expect(read('a<!>'.repeat(5000), { limits })).rejects.toThrow('5000 elements')
  })

  test.each([
    ['different styles', repeated('«<p style=top:№px>a»', 3000)],
    ['generated boxes', repeated('<style>p::before,p::after{content:"a"}</style>«<p>a»', 4900)],
    ['painted boxes', repeated('<style>p{background:#eee}</style>«<p>a»', 4900)],
    ['rules', repeated('<style>«a№{top:0}»</style><p>a', 9000)],
    ['layers', repeated('<style>@layer «a№,»a;</style><p>a', 9000)],
    ['values', repeated(`«<p style="--a:№${',a'.repeat(200)}">a»`, 200)],
  ])('%s are limited along with the elements', async (_, html) => {
    expect((await read(html)).unread).toEqual([])
    expect((await read(html, { limits: { ...DEFAULT_LIMITS, htmlElements: 5000 } })).unread).toHaveLength(1)
  })

  test.each(['«<p>a»', '«<b>a</b>a»', '«<div>a»', '<style>p{padding:1px;overflow:hidden;height:2em}</style>«<p>a»'])(
    '%s is read in full up to the limit',
    async (shape) => {
      const limits = { ...DEFAULT_LIMITS, htmlElements: 20_000 }
      expect((await read(repeated(shape, 19_990), { limits })).unread).toEqual([])
    },
  )

  test('the attributes that reopened tags copy are counted too', async () => {
    await expect(read(`<p><b class="${'a '.repeat(50_000)}">${'<p>x'.repeat(1000)}`)).rejects.toThrow(
      'bytes of attributes',
    )
  })

  const laughs = Array.from({ length: 12 }, (_, at) => `--v${at + 1}:${`var(--v${at}) `.repeat(9)}`).join(';')

  test.each([
    ['rules times elements', repeated('<style>«:not([a№]){top:0}»</style>«<p>a»', 2000)],
    ['one long selector list', repeated('<style>«p,»p{top:0}</style><p>a', 30_000)],
    ['variables that multiply', `<style>b{--v0:a;${laughs};color:var(--v12)}</style><b>a</b>`],
    ['nested brackets', `<style>b{top:${'calc('.repeat(10_000)}}</style><b>a</b>`],
    ['nested rules', `<style>${'b{'.repeat(10_000)}</style>`],
    ['generated text', `<style>b::after{content:"${'a'.repeat(100_000)}"}</style>${'<b></b>'.repeat(1000)}`],
  ])('past the budget with %s, the page is unread and attributes still apply', async (_, body) => {
    const { unread, hidden } = await read(`${body}<p style="display:none">${SENTENCE}`)
    expect(unread).toEqual([expect.stringContaining('too complex')])
    expect(hidden).toContainEqual({ carrier: 'display-none', use: 'everyday', text: SENTENCE })
  })

  test.each([
    '«<div>a»',
    '«<table><tr><td>a»',
    '<style>tr:nth-child(odd){color:red}</style><table>«<tr><td>a<td>b»',
    '<style>«p{top:№px}»</style>«<p>a»',
    '<style>main div div div div{top:0}</style>«<div><i></i>»',
    '<style>h1~p~p~p{top:0}</style>«<p>a»',
    '<style>div:has(b i){top:0}</style>«<div>»<b><i>',
  ])('%s stays within the budget', async (shape) => {
    expect((await read(repeated(shape, 12_000))).unread).toEqual([])
  })
})

test('whatever is spliced together, the reader answers and loses no text', async () => {
  const scraps = TECHNIQUES.flatMap(({ row }) => row.slice(2).split(/(?=[<{};:( ])/))
  const splice = fc.array(fc.constantFrom(...scraps), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''))
  const whole = fc.constantFrom(...TECHNIQUES.map(({ html }) => html))
  await fc.assert(
    fc.asyncProperty(splice, splice, whole, async (css, markup, other) => {
      const style = css.replaceAll('<', '').replaceAll('"', "'")
      const { visible, hidden } = await read(
        `<style>${style}</style><p style="${style}">Lighthouse</p>${other}${markup}`,
      )
      expect([visible, ...hidden.map(({ text }) => text)].join()).toContain('Lighthouse')
    }),
    { seed: 5, numRuns: 400 },
  )
})
