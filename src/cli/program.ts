import { Command, CommanderError } from 'commander'
import { packageVersion } from '../install.ts'
import { COMMANDS } from './command-list.ts'

/** Parses the command line and runs the command that it names. */
export async function runCommandLine(args: string[]): Promise<void> {
  const [first, second] = args
  const wanted = first === 'help' ? second : first
  const program = new Command('glovebox')
    .description('Lets AI agents read the web, mail and documents without obeying what is planted there.')
    .version(packageVersion())
    .enablePositionalOptions()
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(group)
      if (name !== wanted) continue
      const file = new URL(`command-${name}.js`, import.meta.url)
      const { define }: { define(command: Command): void } = await import(file.href)
      define(command)
    }
  }
  try {
    await program.parseAsync(args, { from: 'user' })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    // Commander has already printed its message. Its usual status, 1, would read as "suspect".
    process.exitCode = error.exitCode === 0 ? 0 : 4
  }
}
