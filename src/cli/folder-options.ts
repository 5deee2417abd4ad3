import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { grantOf } from '../hosts/sandboxed/grants.ts'
import type { Grant } from '../sandbox/wasi/files/reach.ts'

/** Adds `--read` and `--write`. The list that it gives fills with their folders, in the order of the command line. */
export function folderOptions(command: Command, who: string): Grant[] {
  const grants: Grant[] = []
  const add = (writable: boolean) => (value: string) => {
    // As in Wasmtime, `FOLDER::NAME` gives the folder another name inside.
    const [, folder = value, name] = (!existsSync(value) && /^(.+)::(.+)$/s.exec(value)) || []
    return grants.push(grantOf(folder, writable, name))
  }
  command
    .option('--read <folder>', `a folder that ${who} may read; repeatable`, add(false))
    .option('--write <folder>', `a folder that ${who} may read and change; repeatable`, add(true))
  return grants
}
