import { json } from 'node:stream/consumers'
import { Argument, type Command } from 'commander'
import { runHook } from '../../hosts/claude-code/client.ts'
import { statusLine } from '../../hosts/claude-code/status-line.ts'
import { Link } from '../../server/link.ts'
import { print } from '../print.ts'

async function printStatus(home: string | undefined): Promise<void> {
  try {
    const { session_id: session } = (await json(process.stdin)) as { session_id: string }
    print(`Glovebox: ${statusLine(await new Link({ home }).request('status', { session }, { repeatable: true }))}`)
  } catch {
    // Claude Code shows only what a status line prints, and an empty one would look like all is well.
    print('Glovebox: unreachable, so every call is refused')
  }
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('<host>', 'whose event is on stdin').choices(['claude-code']))
    .option('--status', "print the session's status line")
    .option('--home <dir>', "the guard's home (default: $GLOVEBOX_HOME, else ~/.glovebox)")
    .action((_: string, { status, home }: { status?: boolean; home?: string }) =>
      status ? printStatus(home) : runHook(home),
    )
}
