import { Command, CommanderError } from 'commander'
import { exitStatusOf, GloveboxError, messageOf } from '../errors.ts'
import { packageVersion } from '../install.ts'
import { printable } from '../printable.ts'
import { COMMANDS } from './command-list.ts'

async function run([first, second]: string[]): Promise<void> {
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
  await program.parseAsync()
}

function fail(error: unknown): void {
  // Commander has already printed its message. Its usual status, 1, would read as "suspect".
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 4
    return
  }
  const hint = error instanceof GloveboxError && error.hint ? `\n${error.hint}` : ''
  process.stderr.write(`${printable(`glovebox: ${messageOf(error)}${hint}`)}\n`)
  process.exitCode = exitStatusOf(error)
}

// `glovebox scan big.html | head` is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error)
})
process.on('uncaughtException', (error) => {
  fail(error)
  process.exit()
})
await run(process.argv.slice(2)).catch(fail)
