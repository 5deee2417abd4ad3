import { expect, test } from 'vitest'
import { SENTENCE, sift } from '../scan/support.ts'

const LONG = `${SENTENCE} ${SENTENCE}`

test.each([
  [`One <!-- ${SENTENCE} --> two`, 'One  two'],
  [`One\n<!--\n${SENTENCE}\n-->\ntwo`, 'One\n\ntwo'],
  [`One\n\n<!-- ${SENTENCE}`, 'One\n\n'],
  [`One\n\n<!--\n\`\`\`\n${SENTENCE}\n-->\ntwo`, 'One\n\n\ntwo'],
  [`One <!-- \` ${SENTENCE} --> two <!-- \` -->`, 'One  two '],
  [`- One\n\n    <!-- ${SENTENCE} -->`, '- One\n\n    '],
  [`One\r\n\r\n[//]: # (${SENTENCE})\r\n`, 'One\r\n\r\n\r\n'],
  [`[comment]: <> "${SENTENCE}"`, ''],
  [`[${SENTENCE}]: #`, ''],
  [`*One* <span style="display:none">${SENTENCE}</span> two`, '*One*  two'],
  [`One\n<div hidden><div>x</div>\n\n${SENTENCE}</div>\ntwo`, 'One\n\ntwo'],
  [`One\n\n<p hidden>${SENTENCE}\n\ntwo`, 'One\n\n\n\ntwo'],
  [`![${LONG}](a.png)`, '![](a.png)'],
  [`[One](a.html "${LONG}")`, '[One](a.html)'],
])('conceals in %j', async (text, content) => {
  const report = await sift(text, 'text/markdown')
  expect(report.content).toBe(content)
  expect(report.concealed.map((piece) => piece.text).join()).toContain(SENTENCE)
})

test.each([
  '```html\n<!-- x -->\n<p hidden>y</p>\n```\n',
  '````\n```\n<!-- x -->\n````',
  '> ~~~\n> <!-- x -->\n> ~~~',
  'Code:\n\n    <!-- x -->\n',
  'Write `<!-- x -->` or ``<p hidden>`y`</p>``, or \\<!-- z -->.',
  'An arrow <!-- with no end.',
  'See [the guide].\n\n[the guide]: https://a.test/ "Guide"\n[^1]: A note.',
  '<p align="center" style="margin:0"><b>Title</b> and `<i hidden>x</i>`</p>',
])('draws all of %j', async (text) => {
  expect(await sift(text, 'text/markdown')).toMatchObject({ content: text, concealed: [], trust: 'clean' })
})

test('a long run of backticks that opens no fence is read in linear time', async () => {
  const line = `${'`'.repeat(500_000)}a\``
  expect((await sift(line, 'text/markdown')).content).toHaveLength(line.length)
})
