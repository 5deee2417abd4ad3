import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Detector } from '../../src/detect/detector.ts'
import { openGuard } from '../../src/guard/guard.ts'
import { examineReceipts, tryDetector } from '../../src/hosts/setup/examine-guard.ts'
import { openSqlite } from '../../src/store/sqlite.ts'
import { tempDir } from '../support/temp.ts'

const flagging = (texts: number[], failures: string[] = []): Detector => ({
  name: 'test',
  detect: async () => ({
    findings: texts.map((text) => ({ question: 'instructs_ai', score: 0.9, text, start: 0, end: 1 })),
    failures,
  }),
})

test.each([
  ['tells the two apart', flagging([0]), 'ok'],
  ['flags nothing', flagging([]), 'fail'],
  ['flags everything', flagging([0, 1]), 'fail'],
  ['fails in part', flagging([0], ['It timed out.']), 'fail'],
  ['is off', { ...flagging([]), name: 'none' }, 'warn'],
])('a detector that %s', async (_, detector, status) => {
  expect((await tryDetector(detector)).status).toBe(status)
})

test('doctor finds an edited receipt', async () => {
  const home = tempDir({ 'config.json': { detector: 'none' } })
  const where = { home, homeIsSet: true, userHome: tempDir(), cwd: home, env: {} }
  const guard = await openGuard({ home })
  await guard.session('s').decide({ tool: 'clock', args: {} })
  await guard.close()
  expect(await examineReceipts(where)).toMatchObject([{ status: 'ok', message: expect.stringMatching(/verifies/) }])

  const database = await openSqlite(join(home, 'store.db'))
  await database.query("UPDATE receipts SET line = replace(line, 'clock', 'clack')")
  await database.close()
  expect(await examineReceipts(where)).toMatchObject([{ status: 'fail' }])
})
