import { join } from 'node:path'
import type { Config } from '../../src/config/schema.ts'
import type { Call, Session, Terms, Token } from '../../src/guard/api.ts'
import { guardWith, INBOX, MAIL_TOOLS } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

export const TOOLS: NonNullable<Config['tools']> = {
  ...MAIL_TOOLS,
  read: { effect: 'read', args: { path: 'path' } },
  write: { effect: 'edit', provenance: 'trusted', args: { path: 'path', content: 'text' } },
  get: { effect: 'fetch' },
  sh: { effect: 'shell' },
}

/** A guard, and a workspace that holds `a/file` and `b/file`. */
export async function setUp(config: Config = {}, home = tempDir()) {
  const made = await guardWith({ tools: TOOLS, ...config }, home)
  const workspace = tempDir({ 'a/file': 'a', 'b/file': 'b' })
  let sessions = 0
  return {
    ...made,
    workspace,
    at: (path: string) => join(workspace, path),
    issue: (terms: Terms) => made.operator.tokens.issue(terms),
    open: (token?: Token, id = `session-${++sessions}`, options = {}) =>
      made.guard.session(id, { token, workspace, ...options }),
  }
}

/** The outcome, or for a refusal its code. */
export async function outcomeOf(session: Session, call: Call): Promise<string> {
  const { outcome, reasons } = await session.decide(call)
  return outcome === 'deny' ? String(reasons.at(-1)?.code) : outcome
}

export const CLOCK = { tool: 'clock' }
export const readMail = (session: Session) => session.admit({ tool: 'read_mail', result: INBOX })
