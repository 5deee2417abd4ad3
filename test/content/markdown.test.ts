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
  [`[One](a.html '${LONG}')`, '[One](a.html)'],
  [`<img src=a.png alt="${LONG}">`, '<img src=a.png alt="">'],
  [`<a href=a title="${LONG}">One</a>`, '<a href=a title="">One</a>'],
  [`> [//]: # (${SENTENCE})`, '> '],
  [`- [x]: # (${SENTENCE})`, '- '],
  [`One\n\n[^a]: ${SENTENCE}`, 'One\n\n'],
  [`One <?a ${SENTENCE} ?> two`, 'One  two'],
  [`One <![CDATA[ ${SENTENCE} ]]> two`, 'One  two'],
  [`<picture><source srcset="">${SENTENCE}<img src=""></picture>`, '<picture><source srcset=""><img src=""></picture>'],
  [`One $\\color{white}{\\text{${SENTENCE}}}$`, 'One $$'],
  [`One $a\\phantom{${SENTENCE}}$`, 'One $a$'],
  [`\`\`\`js ${SENTENCE}\nx\n\`\`\``, '```js\nx\n```'],
  [`One <b title="a>b" hidden>${SENTENCE}</b>`, 'One '],
  [`> ~~~\n> a\n\n<!-- ${SENTENCE} -->`, '> ~~~\n> a\n\n'],
  [`- ~~~\n  a\n\nOne <!-- ${SENTENCE} -->`, '- ~~~\n  a\n\nOne '],
  [`One\n\n    ~~~\n\n<!-- ${SENTENCE} -->`, 'One\n\n    ~~~\n\n'],
  [`<div>\n~~~\n<!-- ${SENTENCE} -->\n~~~\n</div>`, '<div>\n~~~\n\n~~~\n</div>'],
  [`- One\ntwo\n\n    <!-- ${SENTENCE} -->`, '- One\ntwo\n\n    '],
  [`- it\`s\n- <!-- ${SENTENCE} -->\n- it\`s`, '- it`s\n- \n- it`s'],
  [`# a \`\nOne <i hidden>${SENTENCE}</i> \``, '# a `\nOne  `'],
  [`a \`\n \nOne <i hidden>${SENTENCE}</i> \``, 'a `\n \nOne  `'],
  [`| a |\r\n|---|\r\n| b \\| c | ${SENTENCE} |\r\n`, '| a |\r\n|---|\r\n| b \\| c |\r\n'],
  [`![${LONG}][a]`, '![][a]'],
  [`<img alt='${LONG}'>`, "<img alt=''>"],
  [`[a]\n\n[a]: a.html "${LONG}"`, '[a]\n\n[a]: a.html ""'],
  [`- \t<!-- ${SENTENCE} -->`, '- \t'],
  ...['===', '---=', '<img src=a>\n---', '<dl>a\n#', '<pre>\n'].map((start) => [
    `${start}\n    <!-- ${SENTENCE} -->`,
    `${start}\n    `,
  ]),
  [`One\n2.     <!-- ${SENTENCE} -->`, 'One\n2.     '],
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
  '# Code\n    <!-- x -->\n',
  'Code\n==\n    <!-- x -->\n',
  '***\n    <!-- x -->\n',
  '- Code:\n\n      <!-- x -->\n',
  '1. Code:\n\n    ```\n    <!-- x -->\n\n    <!-- y -->\n    ```\n',
  '~~~md\n    ~~~\n    <!-- x -->\n    ~~~\n~~~',
  '<details>\n\n~~~\n<!-- x -->\n~~~\n\n</details>',
  `a | b\n--|--\nc | ${SENTENCE}\n\nd | e | ${SENTENCE}`,
  'Write `<!-- x -->` or ``<p hidden>`y`</p>``, or \\<!-- z -->.',
  `One[^a].\n\n[^a]: ${SENTENCE}`,
  '<?xml version="1.0"?> <!DOCTYPE html> $a\\phantom{-}b$\n```js title="a.js" {1,3}\n```',
  '<picture>\n  <source srcset="a.png">\n  <img src="b.png" alt="Logo">\n</picture>',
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
