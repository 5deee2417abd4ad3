import { homedir } from 'node:os'
import { resolveHome } from '../../home.ts'
import { printable } from '../../printable.ts'
import { Link } from '../../server/link.ts'
import { toWire } from '../../server/protocol.ts'
import type { Client, Send } from './protocol.ts'

/** Long enough to scan the largest document. */
const PATIENCE_MS = 180_000

/** The way from a plugin to the guard's server. */
export function senderTo(home?: string): Send {
  const client = { home: resolveHome(home), userHome: homedir() } satisfies Client
  const link = new Link(client)
  return (name, run, fields) =>
    link.request(
      'hook',
      { host: 'assistant', event: { name, run, fields }, client },
      { repeatable: true, timeoutMs: PATIENCE_MS },
    ) as never
}

/** Logs why the guard gave no answer, with the fix. Gives the part that a model may read. */
export function reported(error: unknown): string {
  const { message, hint = '' } = toWire(error)
  process.stderr.write(`${printable(`Glovebox: ${message} ${hint}`.trim())}\n`)
  return `Glovebox: ${message}`
}
