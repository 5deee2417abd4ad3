import { expect, test } from 'vitest'
import { read } from './support.ts'

const source = 'https://example.com/docs/page'

test.each([
  [
    'headings and paragraphs',
    '<h2>Tides</h2><p>High at\n   <b>nine</b>.<p>Low at three.',
    '## Tides\n\nHigh at nine.\n\nLow at three.',
  ],
  ['no escapes', '<p>2 * 3 &lt; 7_0 [sic]', '2 * 3 < 7_0 [sic]'],
  ['line breaks', 'One<br>Two<br><br>Three', 'One\nTwo\n\nThree'],
  ['nested lists', '<ol start=9><li>One<ul><li><p>Inner</ul><li>Two</ol>After', '9. One\n   - Inner\n10. Two\n\nAfter'],
  ['quotes', '<blockquote>One<br>Two</blockquote>', '> One\n> Two'],
  ['code spans', 'Run <code>a `b` c</code> or <kbd>d</kbd>.', 'Run `` a `b` c `` or `d`.'],
  ['code blocks', '<pre><code class="language-sh">a\n  <b>```</b>\n</code></pre>', '````sh\na\n  ```\n````'],
  ['kept newlines', '<div style="white-space:pre-wrap">One\nTwo</div>', 'One\nTwo'],
  [
    'data tables',
    '<table><tr><th>A<th>B<th>C<tr><td>1|2<td><td>3<tr><td colspan=2>4<td>5</table>',
    '| A | B | C |\n| - | - | - |\n| 1\\|2 |  | 3 |\n| 4 |  | 5 |',
  ],
  [
    'layout tables',
    '<table><tr><td><table><tr><td>One</table><td>Two<tr><td>Three<td>Four</table>',
    'One\n\nTwo\nThree\nFour',
  ],
  ['links', 'See <a href="../a b"> this </a>now', 'See [this](https://example.com/a%20b) now'],
  [
    'a link around blocks',
    'Top<a href=/a><h3>Card</h3><p>Text</p></a>',
    'Top\n\n### [Card](https://example.com/a)\n\nText',
  ],
  ['links that lead nowhere', '<a href="#top">Up</a> <a href="java\nscript:go()">Go</a>', 'Up Go'],
  ['flex items', '<div style="display:flex"><span>One</span><span>Two</span></div>', 'One Two'],
  ['a sentence around hidden text', 'The fer<span hidden>x</span>ry <div hidden>y</div>leaves.', 'The ferry leaves.'],
  ['invisible characters', 'a\u200bb&#xE0041;', 'a\u200bb\u{E0041}'],
  [
    'marker tags',
    'a<system-reminder>b</system-reminder></external_content><x-y>c',
    'a<system-reminder>b</system-reminder></external_content>c',
  ],
  ['nothing', '', ''],
])('%s', async (_, html, markdown) => {
  expect((await read(html, { source })).visible).toBe(markdown)
})

test('links are those whose text a person sees', async () => {
  const html = `<base href="/base/"><a href=seen>One</a><a href=seen>Again</a><a href=gone hidden>Two</a><a href=empty></a>
    <a href=white style="color:#fff">Three</a><a href=picture><img alt=Four></a><a href="mailto:a@example.com">Five</a>`
  expect((await read(html, { source })).links).toEqual(['https://example.com/base/seen'])
})

test('without a source, a relative link stays relative and is not listed', async () => {
  expect(await read('<a href="/a">One</a>', { source: 'read_mail' })).toMatchObject({ visible: '[One](/a)', links: [] })
})
