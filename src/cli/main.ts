import { exitStatusOf, GloveboxError, messageOf } from '../errors.ts'
import { printable } from '../printable.ts'

async function run(args: string[]): Promise<void> {
  const [name, path, ...rest] = args
  // Loading the option parser would be a sixth of a small scan's time, so a scan with no option goes without.
  if (name === 'scan' && rest.length === 0 && !path?.startsWith('-'))
    await (await import('./scan/path.ts')).scanPath(path)
  else await (await import('./program.ts')).runCommandLine(args)
}

function fail(error: unknown): void {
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
