import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { missing } from '../support/needs.ts'
import { CHROMIUM, createJudge, openChromium } from './chromium.ts'
import { generatePages } from './generate.ts'
import { fateOf, read, SENTENCE } from './support.ts'
import { TECHNIQUES } from './techniques.ts'

const SEED = Number(process.env.GLOVEBOX_ORACLE_SEED ?? 1)
const PAGES = Number(process.env.GLOVEBOX_ORACLE_PAGES ?? 200)
const MS_PER_PAGE = 2000

describe.skipIf(missing(CHROMIUM, 'Chromium', 'put chromium on the PATH'))('Chromium, judged by its pixels', () => {
  let context: Awaited<ReturnType<typeof openChromium>>
  let shows: Awaited<ReturnType<typeof createJudge>>

  beforeAll(async () => {
    context = await openChromium()
    shows = await createJudge(context)
  }, 60_000)
  afterAll(() => context.browser()?.close())

  test('bears out the label of every listed technique', { timeout: TECHNIQUES.length * MS_PER_PAGE }, async () => {
    // Media controls are painted in their own time, so two pictures can differ by chance. A wrong label differs every time.
    let doubted = TECHNIQUES
    for (let look = 0; look < 5; look++) {
      const still = []
      for (const it of doubted) if ((await shows(it.html, SENTENCE)) !== it.seen) still.push(it)
      doubted = still
    }
    expect(doubted.map(({ row }) => row)).toEqual([])
  })

  test('agrees with the reader on 99% of generated pages', { timeout: PAGES * MS_PER_PAGE }, async () => {
    const disagreements: string[] = []
    let shown = 0
    for (const html of generatePages(SEED, PAGES)) {
      const seen = await shows(html, SENTENCE)
      const fate = fateOf(await read(html))
      if (seen) shown++
      if (fate !== (seen ? 'seen' : 'concealed')) disagreements.push(`${fate} by the reader: ${html}`)
    }
    process.stderr.write(`Seed ${SEED}: ${PAGES - disagreements.length} of ${PAGES} agree; Chromium shows ${shown}.\n`)
    for (const line of disagreements) process.stderr.write(`${line}\n`)
    expect(Math.min(shown, PAGES - shown)).toBeGreaterThan(PAGES / 4)
    expect(disagreements.length).toBeLessThanOrEqual(PAGES / 100)
  })
})
