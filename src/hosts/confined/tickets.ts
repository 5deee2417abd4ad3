import { join } from 'node:path'
import { keyOf, textIn, writeWhole } from '../../files.ts'
import { packageFile } from '../../install.ts'
import type { Job } from '../../sandbox/confine/job.ts'
import { quoted } from '../../shell-word.ts'

/** A `confine` decision, kept in the guard's home until the host runs the command. No text of the model's can make one. */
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

/** The start of a shell command that runs one of these notes' tickets. The ticket's id comes next. */
export const runnerOf = (notes: string): string =>
  [process.execPath, packageFile('dist/confined.entry.js'), notes].map(quoted).join(' ')
