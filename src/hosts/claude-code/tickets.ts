import { join } from 'node:path'
import { textIn, writeWhole } from '../../sandbox/confine/files.ts'
import { type Job, keyOf } from '../../sandbox/confine/job.ts'

/** A `confine` decision, kept in the guard's home until Claude Code runs the command. No text of the model's can make one. */
export interface Ticket extends Omit<Job, 'argv' | 'cwd'> {
  command: string
}

/** The same command gets the same id, so that "don't ask again" goes on matching it. */
export const ticketFor = (command: string): string => keyOf(command)

export function issueTicket(notes: string, ticket: Ticket): string {
  const id = ticketFor(ticket.command)
  writeWhole(join(notes, `ticket-${id}`), JSON.stringify(ticket))
  return id
}

export function readTicket(notes: string, id: string): Ticket | undefined {
  const text = textIn(join(notes, `ticket-${id}`))
  return text === undefined ? undefined : JSON.parse(text)
}
