import { Call, type Handler } from './call.ts'
import { agents, runsGlovebox } from './commands/agents.ts'
import { archives } from './commands/archives.ts'
import { builtins } from './commands/builtins.ts'
import { databases } from './commands/databases.ts'
import { files } from './commands/files.ts'
import { finders } from './commands/find.ts'
import { forges } from './commands/forges.ts'
import { git } from './commands/git.ts'
import { http } from './commands/http.ts'
import { infrastructure } from './commands/infrastructure.ts'
import { interpreters } from './commands/interpreters.ts'
import { network } from './commands/network.ts'
import { packages } from './commands/packages.ts'
import { runners } from './commands/runners.ts'
import { system } from './commands/system.ts'
import { text } from './commands/text.ts'
import { wrappers } from './commands/wrappers.ts'
import { baseName, LOOSE, words } from './marks.ts'
import type { Outcome, Shell } from './shell.ts'

const FAMILIES = [
  ...[builtins, wrappers, interpreters, files, finders, text, archives, { git }, forges],
  ...[packages, runners, infrastructure, databases, http, network, system, agents],
]

const HANDLERS = new Map<string, Handler>(
  FAMILIES.flatMap((family) =>
    Object.entries(family).flatMap(([names, handler]) => words(names).map((name) => [name, handler] as const)),
  ),
)

/** A program elsewhere, such as `./ls`, only shares a name with the one that we know. */
const SYSTEM_PROGRAM = /^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/

/** `python3.12` is `python`, `mkfs.ext4` is `mkfs`, and on macOS `CURL` is `curl`. */
const stemOf = (name: string) => name.toLowerCase().replace(/(?<=^mkfs)\..*|\.exe$|(?<![-\d.])[-\d.]+$|(?<=.)@.*/s, '')

/** These print their version and run nothing. Not so `go`, `cargo` or `pnpm`, which first fetch the one that a project names. */
const TELLS_VERSION = new Set(
  words('npm docker podman gh aws java javac cc gcc g++ clang make cmake psql mysql sqlite3 redis-cli'),
)

/** Follows one simple command. */
export function dispatch([program = '', ...args]: readonly string[], shell: Shell): Outcome {
  const base = baseName(program).replaceAll(LOOSE, '')
  const name = HANDLERS.has(base) ? base : stemOf(base)
  const handler = HANDLERS.get(name)
  const call = new Call(shell, handler ? name : 'unknown command', args)
  call.refuseDownloaded(program)
  if (program.includes('/')) call.checkProgram(program)
  if (TELLS_VERSION.has(program) && args.length === 1 && args[0] === (program === 'java' ? '-version' : '--version'))
    return call
  if (!handler) {
    if (!runsGlovebox(call, [program, ...args])) call.opaque()
  } else if (name === program) handler(call)
  else {
    if (name !== base || !SYSTEM_PROGRAM.test(program)) shell.findings.unproven(`${name} from another place`)
    // Only the shell's own `cd` or `read` can change its state.
    shell.subshell(() => handler(call))
    call.failed = undefined
  }
  return call
}
