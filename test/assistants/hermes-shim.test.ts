import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { missing, onPath } from '../support/needs.ts'
import { HERMES, hermes } from './drivers.ts'
import { stageFor } from './stage.ts'
import { openWorld } from './world.ts'

const isThere = hermes.installed && onPath('bwrap') && onPath('socat')

describe.skipIf(missing(isThere, 'Hermes, bubblewrap and socat', 'see .ci/setup/hermes.sh'))("Hermes' shim", () => {
  test('lets nothing through when the guard or a tool fails, though Hermes would', { timeout: 600_000 }, async () => {
    const stage = stageFor(hermes)
    await stage.setup()
    const world = await openWorld(stage.home)
    onTestFinished(world.close)
    const run = world.start(
      [join(dirname(HERMES), 'python'), join(import.meta.dirname, 'shim.py')],
      {},
      stage.at('work'),
    )
    await run.ended
    expect(JSON.parse(/^\{"script".*/m.exec(run.output())?.[0] ?? JSON.stringify(run.output()))).toEqual({
      script: expect.stringContaining('folder that gets sent out'),
      error: expect.stringMatching(/<external_content.*stranger/s),
      result: expect.stringContaining('The result was withheld.'),
      call: expect.stringContaining('The call was refused.'),
      reply: expect.stringContaining('The reply was withheld.'),
      unrecorded: expect.stringContaining('could not record how this turn began'),
      next: expect.stringContaining('a prompt that went unrecorded'),
      foreign: expect.stringContaining('a task of an earlier conversation'),
      ran: ['script', 'error', 'result', 'own notice'],
    })
  })
})
