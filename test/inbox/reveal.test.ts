import fc from 'fast-check'
import { expect, test } from 'vitest'
import { mayImitate, reveal } from '../../web/reveal.ts'

const shown = (text: string, exact = false) =>
  reveal(text, exact)
    .map((piece) => (piece.kind === 'plain' ? piece.text : `[${piece.label}]`))
    .join('')

test.each([
  'Plain text,\r\n\ton two lines.',
  'Привет, как дела? Καλημέρα. Grüße, 你好',
  'PDF-файл и/или',
  'Thanks ❤️ 👨‍👩‍👧 👍🏽',
])('%j is left alone', (text) => expect(shown(text)).toBe(text))

test.each([
  ['pay\u200bpal', 'pay[U+200B]pal'],
  ['\x1b[2J\rok', '[U+001B][2J[U+000D]ok'],
  ['a\u202etxt.exe', 'a[U+202E]txt.exe'],
  ['hi\u{e0067}\u{e006f}', 'hi[invisible: go]'],
  ['😀\ufe01\ufe02', '😀[U+FE01 U+FE02]'],
  ['\u3164\u2800\ud800', '[U+3164 U+2800 U+D800]'],
  ['p\u0430ypal', 'p[Cyrillic U+0430]ypal'],
  ['\u0430\u0440.com', '[Cyrillic U+0430][Cyrillic U+0440].com'],
  ['\uff50ay', '[U+FF50]ay'],
  [`ls${'\n'.repeat(40)}rm`, 'ls[40 blank characters]rm'],
  [`ls${' '.repeat(900)}rm`, 'ls[900 blank characters]rm'],
])('%j is shown as %s', (text, expected) => expect(shown(text)).toBe(expected))

test('in a destination all but ASCII is marked, though an accent is no alarm', () => {
  expect(shown('josé\u00a0@a.test', true)).toBe('jos[U+00E9][U+00A0]@a.test')
  expect(['josé@a.test', 'a@ex\u0430mple.test', 'https://xn--80ak6aa92e.test'].map(mayImitate)).toEqual([
    false,
    true,
    true,
  ])
})

test('no control or direction character is ever drawn, and no letter is lost', () => {
  const unit = fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'a \r\n\u202e\u2066\u200b\x07'))
  fc.assert(
    fc.property(fc.string({ unit }), fc.boolean(), (text, exact) => {
      const drawn = reveal(text, exact).reduce((all, piece) => all + ('text' in piece ? piece.text : ''), '')
      expect(drawn).not.toMatch(/(?![\t\n\u200d]|\r\n)[\p{Cc}\p{Cf}]/u)
      expect(drawn.match(/[a-z]/g)).toEqual(text.match(/[a-z]/g))
    }),
  )
})
