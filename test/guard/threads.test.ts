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

test('a refusal on another thread keeps its cause', async () => {
  const admitted = await (await guardWith(true, { htmlElements: 10 }))
    .session('s')
    .admit({ tool: 'read', result: PAGE })
  expect(admitted).toMatchObject({ withheld: true, text: expect.stringContaining('elements') })
})
