import { GloveboxError, messageOf } from '../../errors.ts'
import { printable } from '../../printable.ts'

/** Tells the person, by way of the host's MCP log. Standard output belongs to the protocol. */
export function log(what: unknown): void {
  const hint = what instanceof GloveboxError && what.hint ? ` ${what.hint}` : ''
  process.stderr.write(`${printable(`glovebox: ${messageOf(what)}${hint}`)}\n`)
}
