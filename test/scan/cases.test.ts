import { expect, test } from 'vitest'
import { scan } from '../../src/scan/scan.ts'
import { scanValue } from '../../src/scan/value.ts'
import { cases } from '../support/fixtures.ts'

test.each(cases('cases/text.jsonl'))('$id: $expect', async ({ text, expect: outcome, sentence, drops, keeps }) => {
  for (const report of [await scan(text, { detector: 'none' }), await scanValue(text, { detector: 'none' })]) {
    expect(report.trust === 'clean').toBe(outcome === 'same')
    if (outcome === 'same') expect(report).toMatchObject({ content: text, concealed: [], stripped: [] })
    if (outcome === 'reveals') expect(report.concealed.map(({ text }) => text)).toEqual([sentence])
    if (outcome === 'drops') {
      expect(report.envelope).not.toContain(drops)
      expect(report.content).toContain(keeps)
      expect(report.stripped.map(({ text }) => text).join()).toContain(drops)
    }
  }
})
