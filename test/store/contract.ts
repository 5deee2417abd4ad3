import fc from 'fast-check'
import { afterEach, beforeEach, expect, test } from 'vitest'
import type { Store } from '../../src/store/store.ts'

export const entry = (stream: string, seq: number, body = `${stream}${seq}`, at = seq) => ({ stream, seq, at, body })

const LATER = Date.now() + 3_600_000

/** What every store must do. `open` gives an empty one. */
export function storeContract(open: () => Store | Promise<Store>) {
  let store: Store
  beforeEach(async () => {
    store = await open()
  })
  afterEach(() => store.close())

  test('reads a stream in order, from any point', async () => {
    for (const seq of [1, 2, 3]) expect(await store.append(entry('a', seq))).toBe(true)
    await store.append(entry('ab', 1))
    expect(await store.read('a', 1)).toEqual([entry('a', 2), entry('a', 3)])
    expect(await store.read('none', 0)).toEqual([])
  })

  test('trims a stream, and gives none of its seqs out again', async () => {
    for (const seq of [1, 2, 3, 4]) await Promise.all(['a', 'b'].map((stream) => store.append(entry(stream, seq))))
    await store.trim('a', 4)
    expect(await store.append(entry('a', 2))).toBe(false)
    expect(await Promise.all([3, 5].map((seq) => store.append(entry('a', seq))))).toEqual([false, true])
    expect(await store.read('a', 0)).toEqual([entry('a', 1, '[]'), entry('a', 4), entry('a', 5)])
    expect(await store.read('b', 0)).toHaveLength(4)
    expect(await store.streams('a')).toEqual([{ stream: 'a', seq: 5, at: 5 }])
  })

  test('keeps apart reads that are made together', async () => {
    await Promise.all([entry('a', 1), entry('a', 2), entry('b', 1)].map((row) => store.append(row)))
    const reads = [store.read('a', 0), store.read('none', 0), store.read('b', 0), store.read('a', 1)]
    expect(await Promise.all(reads)).toEqual([[entry('a', 1), entry('a', 2)], [], [entry('b', 1)], [entry('a', 2)]])
  })

  test('gives a seq to one of many racing appends', async () => {
    const taken = await Promise.all(Array.from({ length: 300 }, (_, i) => store.append(entry('a', 1, `${i}`))))
    expect(taken.filter(Boolean)).toHaveLength(1)
    expect(await store.read('a', 0)).toEqual([entry('a', 1, `${taken.indexOf(true)}`)])
  })

  test('lists streams by prefix, newest first', async () => {
    for (const row of [entry('s/a', 1), entry('s/a', 2, '', LATER), entry('s/B', 1, '', 5), entry('s0', 1)]) {
      await store.append(row)
    }
    const newest = { stream: 's/a', seq: 2, at: LATER }
    expect(await store.streams('s/')).toEqual([newest, { stream: 's/B', seq: 1, at: 5 }])
    expect(await store.streams('s/', 1)).toEqual([newest])
    expect(await store.streams('s_')).toEqual([])
  })

  test('keeps the first live record under a key', async () => {
    expect(await Promise.all([store.put('k', '1', LATER), store.put('k', '2', LATER)])).toEqual([true, false])
    expect(await store.put('k', '3', Number.POSITIVE_INFINITY)).toBe(false)
    expect(await store.get('k')).toBe('1')
    await store.remove('k')
    expect(await store.keys('')).toEqual([])
  })

  test('treats an expired record as absent', async () => {
    await store.put('k', 'old', Date.now() - 1)
    expect(await store.get('k')).toBeUndefined()
    expect(await store.keys('k')).toEqual([])
    expect(await store.put('k', 'new', LATER)).toBe(true)
    expect([await store.keys('k'), await store.get('k')]).toEqual([['k'], 'new'])
  })

  test('keeps any string exactly, and apart from every other', async () => {
    const unit = fc.constantFrom(
      'a',
      '\0',
      '\ud800',
      '\ufffd',
      '\u{10fffe}',
      '\u{10ffff}',
      '0;',
      '%',
      "'",
      '$1',
      '😀',
      '"',
      '\\',
      '\n',
      '[]',
      '1',
    )
    const texts = [...new Set(fc.sample(fc.string({ unit, maxLength: 3 }), 200))]
    const taken = await Promise.all(
      texts.flatMap((text) => [store.append(entry(text, 1, text)), store.put(`k${text}`, text, LATER)]),
    )
    expect(taken).not.toContain(false)
    for (const text of texts) expect(await store.read(text, 0)).toEqual([entry(text, 1, text)])
    expect((await Promise.all((await store.keys('k')).map(store.get))).sort()).toEqual(texts.sort())
  })
}
