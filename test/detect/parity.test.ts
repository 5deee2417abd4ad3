import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Reader } from '../../src/detect/bundled/reader.ts'
import { readerRaise } from '../../src/detect/bundled/scores.ts'
import { Screen } from '../../src/detect/bundled/screen.ts'
import { Tokenizer } from '../../src/detect/bundled/tokenizer.ts'
import { Weights } from '../../src/detect/bundled/weights.ts'

/** What PyTorch gave for the trained model, written by training/export.py. */
const CASES: { text: string; ids: number[]; screen: number[]; reader: number[] }[] = JSON.parse(
  readFileSync(new URL('../fixtures/detector-parity.json', import.meta.url), 'utf8'),
)

const weights = new Weights('screen.safetensors')
const [tokenizer, screen] = [new Tokenizer(weights), new Screen(weights)]
const reader = new Reader(new Weights('reader.safetensors'))

function gap(actual: ArrayLike<number>, expected: number[]) {
  expect(actual).toHaveLength(expected.length)
  return Math.max(...expected.map((value, index) => Math.abs(value - actual[index]!)))
}

test.each(CASES)('the tokens and the screen match the trained model: %#', ({ text, ids, screen: logits }) => {
  expect([...tokenizer.encode(text).ids]).toEqual(ids)
  expect(gap(screen.logits(Int32Array.from(ids)), logits)).toBeLessThan(0.01)
})

test('the reader matches the trained model, and stops early only on what that scores low', () => {
  const read = CASES.filter(({ ids, screen: logits, reader: expected }) => {
    const window = Int32Array.from(ids.slice(0, weights.setting('reader_window')))
    const answers = reader.read(window, readerRaise(Math.max(...logits), 0))
    if (answers) expect(gap(answers.logits, expected)).toBeLessThan(0.05)
    else expect(expected[0]).toBeLessThan(0)
    return answers
  })
  expect(read.length).toBeGreaterThanOrEqual(8)
})
