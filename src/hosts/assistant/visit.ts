import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '../../config/schema.ts'
import { keyOf } from '../../files.ts'
import type { Session, SessionOptions } from '../../guard/api.ts'
import type { AgentContext } from '../../server/methods.ts'
import { DAY_MS } from '../../time.ts'
import type { Client, Run } from './protocol.ts'

/** A conversation that is resumed after longer than this counts as one that the guard has not seen. */
const NOTES_LIFE_MS = 90 * DAY_MS

/** One event, with all that a handler needs. */
export interface Visit {
  run: Run
  config: Config
  home: string
  /** The server runs as the agent's own user, so a command of the agent's can read its ticket. */
  isLocal: boolean
  options: SessionOptions
  session(more?: SessionOptions): Session
  /** The same, in another session. */
  movedTo(session: string): Visit
}

/** Where the adapter keeps what it must remember of a session or a chat. */
export const notesOf = ({ home, run }: Visit, name = run.session): string =>
  join(home, 'assistant', keyOf(`${run.host} ${name}`))

let sweptAt = 0

/** Each scheduled run is a new session, so its notes would pile up. */
export function sweepNotes(home: string): void {
  const [folder, now] = [join(home, 'assistant'), Date.now()]
  if (now - sweptAt < DAY_MS || !existsSync(folder)) return
  sweptAt = now
  for (const notes of readdirSync(folder).map((name) => join(folder, name))) {
    if (now - statSync(notes).mtimeMs > NOTES_LIFE_MS) rmSync(notes, { recursive: true, force: true })
  }
}

export function visitOf(run: Run, client: Client, context: AgentContext): Visit {
  const { guard, config, home } = context
  const { session, ...given } = run
  const options = { ...given, userHome: client.userHome }
  return {
    run,
    config,
    home,
    options,
    isLocal: client.home === home,
    session: (more) => guard.session(session, { ...options, ...more }),
    movedTo: (session) => visitOf({ ...run, session }, client, context),
  }
}
