import fc from 'fast-check'

/** `SEED=7 FUZZ=50 npx vitest run test/fuzz` makes fifty times the runs from another seed. */
const SCALE = Number(process.env.FUZZ ?? 1)

export const runs = (count: number) => ({ numRuns: Math.ceil(count * SCALE) })
export const PATIENCE = { timeout: 60_000 * SCALE }

const ODD = [
  '\0',
  '\r',
  '\n',
  '\\',
  '"',
  "'",
  '\ud800',
  '\ufeff',
  '\u{10ffff}',
  '-1',
  '1e999',
  '__proto__',
  'constructor',
]

/** One of the seeds, with stretches cut out, or replaced by pieces of the others or by odd characters. */
export function mutated(seeds: readonly string[], mostEdits = 6): fc.Arbitrary<string> {
  if (seeds.length === 0) throw new Error('There are no seeds.')
  const seed = fc.constantFrom(...seeds)
  const place = fc.noBias(fc.nat(1_000_000))
  const scrap = fc
    .tuple(seed, place, fc.nat(40))
    .map(([text, at, length]) => text.slice(at % (text.length + 1)).slice(0, length))
  const piece = fc.oneof(scrap, scrap, fc.constantFrom(...ODD), fc.string({ unit: 'binary-ascii', maxLength: 2 }))
  const edits = fc.array(fc.tuple(place, fc.nat(8), piece), { minLength: 1, maxLength: mostEdits })
  return fc.tuple(seed, edits).map(([start, list]) =>
    list.reduce((text, [where, cut, added]) => {
      const at = where % (text.length + 1)
      return text.slice(0, at) + added + text.slice(at + cut)
    }, start),
  )
}

/** What `run` gives, or nothing if it refuses with one of these codes. Any other error is a fault. */
export async function unlessRefused<T>(codes: RegExp, run: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await run()
  } catch (error) {
    if ((error as Error).name === 'GloveboxError' && codes.test((error as { code: string }).code)) return undefined
    throw error
  }
}
