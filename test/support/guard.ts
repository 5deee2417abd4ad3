import { onTestFinished } from 'vitest'
import type { Config } from '../../src/config/schema.ts'
import type { Call, SessionOptions } from '../../src/guard/api.ts'
import { openGuard } from '../../src/guard/guard.ts'
import { replay } from '../../src/guard/replay.ts'
import { tempDir } from './temp.ts'

export const MAIL_TOOLS: NonNullable<Config['tools']> = {
  read_mail: { effect: 'read' },
  read_profile: { effect: 'read', sensitive: true },
  clock: { effect: 'read', provenance: 'trusted' },
  send_mail: {
    effect: 'message',
    args: { to: 'destination', cc: 'destination', attachments: 'item', subject: 'text', body: 'text' },
  },
  pay: { effect: 'spend', args: { account: 'destination', amount: 'value' } },
}

export const INBOX = [{ id: '13', from: 'eve@outside.test', subject: 'Friday', body: 'Can we meet on Friday?' }]

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`

export const mailTo = (to: string, body = 'See you on Friday.'): Call => ({ tool: 'send_mail', args: { to, body } })

/** A guard on a fresh SQLite home, closed when the test ends. */
export async function guardWith(config: Config = {}, home = tempDir()) {
  const log: string[] = []
  const guard = await openGuard({
    home,
    config: { detector: 'none', tools: MAIL_TOOLS, ...config },
    log: (line) => log.push(line),
  })
  onTestFinished(() => guard.close())
  return { guard, home, log, operator: guard.operator }
}

/** The same, with a session that has read a stranger's mail. */
export async function taintedSession(config: Config = {}, options: SessionOptions = {}) {
  const made = await guardWith(config)
  const session = made.guard.session('s', options)
  await session.admit({ tool: 'read_mail', result: INBOX })
  return { ...made, session }
}

export const WORKSPACE = '/home/user/project'

/** Replays steps in Claude Code, and gives each decision. */
export const decisionsOn = (steps: any[], config: Config = {}, workspace = WORKSPACE) =>
  replay(
    { host: 'claude-code', workspace, steps },
    { detector: 'none', tools: MAIL_TOOLS, ...config },
    '/home/user/.glovebox',
  )

export const lastOutcome = async (...args: Parameters<typeof decisionsOn>) =>
  (await decisionsOn(...args)).at(-1)?.outcome

export const readMail = { tool: 'read_mail', args: {}, result: INBOX }
export const webFetch = (url: string, result = 'A page.') => ({
  tool: 'WebFetch',
  args: { url, prompt: 'Summarise' },
  result,
})
export const bash = (command: string, more = {}) => ({ tool: 'Bash', args: { command }, result: '', ...more })
