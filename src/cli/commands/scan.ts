import { existsSync, statSync } from 'node:fs'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { GloveboxError } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { declaredType } from '../../scan/scan.ts'
import { scanFile } from '../scan/file.ts'
import { printReport } from '../scan/print.ts'

async function run(path: string | undefined, { type, json = false }: { type?: string; json?: boolean }) {
  if (path === undefined && process.stdin.isTTY) {
    throw new GloveboxError('ERR_USAGE', 'There is nothing to scan.', {
      hint: 'Name a file or a folder, or pipe text in.',
    })
  }
  declaredType(type)
  const { detector, limits } = await loadConfig(resolveHome())
  const options = { type, detector, limits }
  const file = path ?? '-'
  if (file !== '-' && existsSync(file) && statSync(file).isDirectory()) {
    await (await import('../scan/folder.ts')).scanFolder(file, { options, json })
  } else printReport(await scanFile(file, options), file === '-' ? 'stdin' : file, json)
}

export function define(command: Command): void {
  command
    .argument('[path]', 'a file, a folder, or - for standard input (the default)')
    .option('--type <type>', "a media type, such as text/html (default: by the file's name, else plain text)")
    .option('--json', 'print the whole report as JSON; for a folder, one line a file')
    .addHelpText('after', '\nExit status: 0 clean, 1 suspect, 2 quarantine, 3 input refused, 4 any other error.')
    .action(run)
}
