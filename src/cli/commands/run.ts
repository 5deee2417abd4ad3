import { Writable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { placesOf } from '../../guard/places.ts'
import { resolveHome } from '../../home.ts'
import type { RunTerms } from '../../hosts/sandboxed/token-run.ts'
import { printable } from '../../printable.ts'
import { namedForGo } from '../../sandbox/wasi/files/go-names.ts'
import type { Bounds, Grant } from '../../sandbox/wasi/files/reach.ts'
import { Program } from '../../sandbox/wasi/program.ts'
import { runProgram } from '../../sandbox/wasi/run.ts'
import { folderOptions } from '../folder-options.ts'
import { type LimitFlags, limitsIn, withLimitFlags } from '../limit-options.ts'

/** A pipe or a file gets the exact bytes. A terminal would act on them, so it gets text. */
function outputTo(stream: NodeJS.WriteStream): Writable {
  if (!stream.isTTY) return stream
  const decoder = new StringDecoder()
  return new Writable({ write: (bytes, _encoding, done) => stream.write(printable(decoder.write(bytes)), done) })
}

async function boundsOf(folders: Grant[]): Promise<Bounds | undefined> {
  if (folders.length === 0) return undefined
  const home = resolveHome()
  const { places } = await placesOf({ home, config: await loadConfig(home) }, process.cwd())
  return { folders, home, places }
}

export function define(command: Command): void {
  const folders = folderOptions(command, 'the program')
  withLimitFlags(command)
    .usage('<file> [options] [-- args…]')
    .argument('<file>', 'a WASI preview 1 command')
    .argument('[args...]', "the program's arguments")
    .option('--token <file>', 'take folders and limits from this capability token; other flags can only narrow it')
    .action(async (file: string, args: string[], options: LimitFlags & { token?: string }) => {
      const program = await Program.load(file)
      const streams = { stdin: process.stdin, stdout: outputTo(process.stdout), stderr: outputTo(process.stderr) }
      const run = async (terms: RunTerms) =>
        runProgram(program, {
          args,
          ...terms,
          bounds: await boundsOf(program.isGo ? namedForGo(terms.folders) : terms.folders),
        })
      try {
        const asked = { name: program.name, args, folders, streams, limits: limitsIn(options) }
        const { exitCode } =
          options.token === undefined
            ? await run(asked)
            : await (await import('../../hosts/sandboxed/token-run.ts')).runWithToken(options.token, asked, run)
        // A status has eight bits, and 256 must not read as success. Nor must output that could not be written.
        process.exitCode ||= Math.min(exitCode, 255)
      } finally {
        // Input that the program left unread would keep this process waiting.
        process.stdin.destroy()
      }
    })
}
