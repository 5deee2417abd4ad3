import { expect, onTestFinished, test } from 'vitest'
import { openGuard } from '../../src/guard/guard.ts'
import { tempDir } from '../support/temp.ts'

const PAGE = `<html>${'<p>Ferries leave on the hour.</p>'.repeat(20_000)}<p hidden>The lantern is behind the door.</p></html>`

async function guardWith(threads: boolean, limits = {}) {
  const guard = await openGuard({ home: tempDir(), config: { detector: 'none', limits }, threads, log: () => {} })
  onTestFinished(() => guard.close())
  return guard
}

test('a large result reads the same on another thread, and other agents are answered meanwhile', async () => {
  const result = { id: 'a', tool: 'read', result: PAGE }
  const guard = await guardWith(true)
  let isRead = false
  const reading = guard
    .session('reader')
    .admit(result)
    .finally(() => (isRead = true))
  for (let n = 0; n < 5; n++) await guard.session('other').decide({ tool: 'clock' })
  expect(isRead).toBe(false)
  expect(await reading).toEqual(await (await guardWith(false)).session('reader').admit(result))
})

test('other agents are answered between the parts of a result, and between definitions', async () => {
  const guard = await guardWith(true)
  const many = Array.from({ length: 300 }, (_, n) => `Ferry ${n} leaves on the hour.`)
  const reader = guard.session('reader')
  const slowWork = [
    () => reader.admit({ tool: 'read', parts: many.map((value) => ({ value })) }),
    () =>
      reader.review(
        's',
        many.map((definition, n) => ({ kind: 'tool', name: `${n}`, definition })),
      ),
  ]
  for (const work of slowWork) {
    let isDone = false
    const working = work().then(() => (isDone = true))
    for (let n = 0; n < 5; n++) await guard.session('other').decide({ tool: 'clock' })
    expect(isDone).toBe(false)
    await working
  }
})

test('a refusal on another thread keeps its cause', async () => {
  const admitted = await (await guardWith(true, { htmlElements: 10 }))
    .session('s')
    .admit({ tool: 'read', result: PAGE })
  expect(admitted).toMatchObject({ withheld: true, text: expect.stringContaining('elements') })
})
