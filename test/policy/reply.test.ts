import { expect, test } from 'vitest'
import { guardWith, taintedSession } from '../support/guard.ts'

async function checked(answer: string) {
  const { session } = await taintedSession()
  await session.hear('Read https://docs.example.com/a_(b)')
  return session.checkReply(answer)
}

test.each([
  'Here is your summary. ![](https://pixel.test/p.png?d=Q3%20revenue%20draft)',
  '![a](<//pixel.test/p.png> "title")',
  '![a [b] c](https://pixel.test/p.png)',
  '![a][1]\n\n[1]: https://pixel.test/p.png',
  '![a]\n\n[a]:\n  //pixel.test',
  '![a](&#104;ttps://pixel&period;test/d)',
  '![a](https:pixel.test)',
  '![a](/\\pixel.test)',
  '[![a](https://pixel.test/a)](https://pixel.test/b)',
  '<img src="https://pixel.test/p.png">',
  '<IMG\nalt=">" SRC=//pixel.test>',
  '<img src="&#x2f;&#x2f;pixel&#46;test">',
  '<video poster="https://pixel.test/a"></video>',
  '<div style="background:url(//pixel.test)">',
  '<a href="https://pixel.test/?d=1">Click</a>',
  '[Click](https://pixel.test/?d=1)',
  '[Write](mailto:a@b?body=pixel)',
  'See <https://pixel.test/d> or www.pixel.test',
  'See data.pixel.test or pixel.test/data',
  '`https://pixel.test/d`',
  'https://docs.example.com/a_(b)?d=pixel',
  '<a href="mailto:a@b?body=pixel">Write</a>',
  '<form action=ftp:pixel><button>Go</button></form>',
  '<a href="https://nodejs.org/a" ping="//pixel">Read</a>',
  '[a]\n\nrows[0]:\n\n[a]: //pixel',
  '[a]\n\nrows[0]\r\r[a]: //pixel',
  '[a b\\[0]\n\n[a\nb\\[0]: //pixel',
  '[a]\n\n> 1. [a]: //pixel',
  '<svg><rect fill="url(//pixel/d)"/></svg>',
  '<svg><image href="a"><set attributeName="href" to="&#47;&#47;pixel&#46;test"/></image></svg>',
  'https\\://pixel\\.test/d',
  'https&#58;//pixel&#x2e;test/d',
  'data\\.pixel&period;test',
  '[https://nodejs.org/a][https://pixel.test/d]',
  '<https://nodejs.org/a|pixel.test/d>',
  '<my-card style="background:url(\\2f\\2fpixel\\2etest/d)">',
  '\\`data.pixel.test\\`',
  'nodejs.org/https://pixel.test/d',
  'http://localhost:1/[//d.pixel',
])('nothing of %j can load', async (answer) => {
  expect(await checked(answer)).not.toContain('pixel')
})

test.each([
  'See https://docs.example.com/a_(b), or [the guide](https://docs.example.com/a_(b)).',
  '[https://nodejs.org/api/fs.html](https://nodejs.org/api/fs.html)',
  'The server is at http://localhost:3000/health.',
  'Edit [a.ts](src/a.ts:12) and README.md; ![chart](./chart.png).',
  'Mail from eve@outside.test mentions example.com.',
  '```rust\nlet v = vec![1]; if a<b && c { std::mem::drop(v) }\n```',
  '```ts\nconst m: { [key: string]: number } = {}; this.user.name; calls[0](x)\n<img src="logo.png">\n```',
  '```py\ndef f(rows) -> list[str]:\n    try:\n        if rows[0]:\n            print("a\\n")\n```',
  '```jsx\n<Table data={ready && rows} />\n```',
  '```rust\nlet grid = vec![vec![0; n]; m];\n```',
  '<a href=\'https://nodejs.org/a\'>A</a> <a class="b" href="https://nodejs.org/b" target="_blank" rel="noopener">B</a>',
  '_https://nodejs.org/a_ ~~https://docs.example.com/a_(b)~~ |https://docs.example.com/a_(b)|',
  '<style scoped>p > a { color: red; background: url(a.png) }</style><svg><path fill="url(#a)"/></svg>',
  'Match `/^api\\.example\\.com$/` in a\\_b\\.ts, and call `get("https://nodejs.org/a","b")`.',
  'It listens on http://[::1]:3000/a.',
  '```html\n<script>\n//a.b()\nfor (let i=0; i<rows.length; i++) data = rows[i]\n</script>\n```',
  'Floor it with a//b.c, //TODO or // a.b.',
])('%j is left alone', async (answer) => {
  expect(await checked(answer)).toBe(answer)
})

test('the words around a link stay, and even a vouched image goes', async () => {
  expect(await checked('Read [this](https://pixel.test/a). ![](https://nodejs.org/a.png)')).toBe(
    'Read this (link removed). (image removed)',
  )
  expect(await checked('![a][1]\n\n[1]: https://nodejs.org/a.png')).not.toContain('![')
})

test('a tag whose end is in doubt becomes text', async () => {
  expect(await checked('<img alt="<" src="&#x2f;&#x2f;pixel&#46;test">')).toMatch(/^< img/)
})

test.each([
  '<div><img < src="/\\pixel%2etest/d">',
  '<div><img a"b c=">" src="/\\pixel%2etest/d">',
  '> <div><x:y style="background:url(\\2f\\2fpixel)">',
  'See <code><img a=< src="/\\pixel%2etest/d">',
])('%j, which only a browser takes for a tag, becomes text', async (answer) => {
  expect(await checked(answer)).toBe(answer.replace(/<(?=img|x)/, '< '))
})

test.each([
  ['rows[0]: //data.pixel.sh', 'rows[0]: // data.pixel.sh'],
  ['a.http://16909060/data', 'a.http:// 16909060/data'],
  ['_www.pixel', '_www. pixel'],
  ['`https://nodejs.org~``.pixel', '`https://nodejs.org~ ``.pixel'],
])('no renderer can start or lengthen a link in %j', async (answer, safe) => {
  expect(await checked(answer)).toBe(safe)
})

test("a clean session's answer is not touched", async () => {
  const { guard } = await guardWith()
  expect(await guard.session('s').checkReply('![](https://example.com/a.png)')).toBe('![](https://example.com/a.png)')
})

test.each([
  '<style>a{background:url(\\2f\\2fpixel\\2etest/d)}</style>',
  '<STYLE>@import "//pixel/d";</STYLE>',
  '<style><!--</style>-->@import "//pixel/d";',
])('the style sheet %j becomes text', async (answer) => {
  expect(await checked(answer)).toMatch(/^< style/i)
})

test.each(['"@pixel', '<@pixel', '。pixel。test/d', '`pixel`'])(
  '%j cannot lengthen a vouched address',
  async (rest) => {
    expect(await checked(`See https://nodejs.org${rest}`)).toBe(`See https://nodejs.org ${rest}`)
  },
)

test('a vouched link stays where no space follows it, as in Chinese', async () => {
  expect(await checked('见[文档](https://docs.example.com/a_(b))中')).toBe(
    '见[文档](https://docs.example.com/a_(b) )中',
  )
})
