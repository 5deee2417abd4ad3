import fc from 'fast-check'
import { type DefaultTreeAdapterMap, Parser, parse, serialize } from 'parse5'
import { expect, test } from 'vitest'
import { RunTokenizer } from '../../src/content/html/tokenizer.ts'

class RunParser extends Parser<DefaultTreeAdapterMap> {
  override tokenizer = new RunTokenizer(this.options, this)
}

const TAGS = 'script style xmp table tr td select pre textarea svg head body template b p'.split(' ')
const PIECES = [
  ...TAGS.flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  ...'<a title="|<aB-1|data-X|=|/|-|<!|"|>|<|<!--|-->|&amp;|&|&no|word|two words| |\n|\r|\r\n|\0|é|😀|\ud83d'.split(
    '|',
  ),
]

test("gives the tree that parse5's own tokenizer gives", () => {
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' })
  fc.assert(
    // Past 64 KiB, parse5 drops the input that it has read.
    fc.property(fc.constantFrom(0, 0, 0, 0, 65_500), pieces, (padding, parts) => {
      const source = (padding ? `<!--${'x'.repeat(padding)}-->` : '') + parts.join('')
      expect(serialize(RunParser.parse<DefaultTreeAdapterMap>(source))).toBe(serialize(parse(source)))
    }),
    { numRuns: 1000 },
  )
})
