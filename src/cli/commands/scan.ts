import type { Command } from 'commander'
import { scanPath } from '../scan/path.ts'

export function define(command: Command): void {
  command
    .argument('[path]', 'a file, a folder, or - for standard input (the default)')
    .option('--type <type>', "a media type, such as text/html (default: by the file's name, else plain text)")
    .option('--json', 'print the whole report as JSON; for a folder, one line a file')
    .addHelpText('after', '\nExit status: 0 clean, 1 suspect, 2 quarantine, 3 input refused, 4 any other error.')
    .action(scanPath)
}
