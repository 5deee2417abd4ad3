import { existsSync, writeSync } from 'node:fs'
import { isInside } from '../../effects/path-match.ts'
import { GloveboxError, messageOf } from '../../errors.ts'
import { realOrSame } from '../../files.ts'
import { printable } from '../../printable.ts'
import { confine, endLike } from '../../sandbox/confine/confine.ts'
import { readTicket } from './tickets.ts'

// Runs a ticket's command, and writes the folder in which it ended to descriptor 3, for the host's shell to follow.

const CANNOT_RUN = 126

/** The command does not get the pipe, or a server that it leaves running would hold it open. */
const SCRIPT = 'glovebox_command=$1; shift; eval "$glovebox_command" 3>&-; code=$?; pwd -P >&3; exit $code'

async function run(notes = '', id = ''): Promise<void> {
  const ticket = /^[\da-f]+$/.test(id) ? readTicket(notes, id) : undefined
  if (!ticket) throw new GloveboxError('ERR_NOT_FOUND', 'The guard has made no decision about this command.')
  const { SHELL = '' } = process.env
  const shell = /\/(?:ba|z)sh$/.test(SHELL) ? SHELL : 'bash'
  const argv = [shell, '-c', SCRIPT, shell, ticket.command]
  const ending = await confine({ ...ticket, argv, cwd: process.cwd() }, { reports: true })
  const folder = realOrSame(ending.report.replace(/\n$/, ''))
  if (existsSync(folder) && ticket.workspace.some((root) => isInside(folder, realOrSame(root)))) writeSync(3, folder)
  endLike(ending)
}

await run(...process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(
    `${printable(`glovebox: this command was to run confined, and did not run. ${messageOf(error)}`)}\n`,
  )
  process.exitCode = CANNOT_RUN
})
