// A whole program under a token. The guard checks the chain, its revocation and the proof, and writes the receipts.
import { Writable } from 'node:stream'
import { FILES_READ, RUN_SERVER } from '../../effects/labels/glovebox.ts'
import { GloveboxError } from '../../errors.ts'
import type { Permit } from '../../guard/api.ts'
import { loadHeldToken } from '../../guard/token-file.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { LIMIT_NAMES, type SomeLimits } from '../../sandbox/wasi/limits.ts'
import type { Finished } from '../../sandbox/wasi/protocol.ts'
import type { Streams } from '../../sandbox/wasi/stdio.ts'
import { keptOutput } from '../../sandbox/wasi/streams.ts'
import { connectGuard } from '../../server/client.ts'
import { leafOf } from '../../tokens/token.ts'
import { grantOf, grantsOfPermit, permits } from './grants.ts'

export interface RunTerms {
  folders: Grant[]
  limits: SomeLimits
  streams: Streams
}

interface Asked extends RunTerms {
  /** The module's file name. */
  name: string
  args: string[]
}

const widens = (what: string) =>
  new GloveboxError('ERR_TOKEN_WIDENS', `The token does not permit ${what}.`, {
    hint: 'Flags can only narrow a token.',
  })

function narrowed(permit: Permit, { folders, limits: wanted }: Asked): [Grant[], SomeLimits] {
  const outside = folders.find((grant) => !permits(permit, grant))
  if (outside) throw widens(`${outside.writable ? 'changing' : 'reading'} ${outside.path}`)
  const limits: SomeLimits = {}
  for (const name of LIMIT_NAMES) {
    const most = permit.limits[name]
    if (most !== undefined && (wanted[name] ?? 0) > most) throw widens(`${name} above ${most}`)
    limits[name] = wanted[name] ?? most
  }
  return [folders.length > 0 ? folders : (grantsOfPermit(permit) ?? []), limits]
}

/** A stream that passes nothing on before `release`. The limit on output bounds what it keeps. */
function heldBack(target: Writable) {
  const kept = keptOutput()
  const stream = new Writable({
    write(bytes: Buffer, _encoding, done) {
      kept.write([bytes])
      done()
    },
  })
  return { stream, release: () => kept.taken().length > 0 && target.write(kept.taken()) }
}

export async function runWithToken(
  file: string,
  asked: Asked,
  run: (terms: RunTerms) => Promise<Finished>,
): Promise<Finished> {
  const token = await loadHeldToken(file)
  const guard = await connectGuard()
  try {
    await guard.link.request('hello', {})
    const session = guard.session(`run ${leafOf(token).holder}`, { token, workspace: process.cwd(), unattended: true })
    const call = { server: RUN_SERVER, tool: asked.name.replace(/\.wasm$/, ''), args: { args: asked.args } }
    const { id, outcome, message, permit } = await session.decide(call)
    if (outcome !== 'allow' || !permit) throw new GloveboxError('ERR_UNAUTHORIZED', message)
    const [folders, limits] = narrowed(permit, asked)
    // Checked first, since a run that fails counts as having read all of them.
    for (const { path, writable } of folders) grantOf(path, writable)
    const [stdout, stderr] = [heldBack(asked.streams.stdout), heldBack(asked.streams.stderr)]
    const streams = { ...asked.streams, stdout: stdout.stream, stderr: stderr.stream }
    const running = run({ folders, limits, streams })
    const finished = await running.catch(() => undefined)
    // What the program read taints the chain before its holder gets any output, so ending this process early sheds no
    // taint. A program that was stopped may have read anything that it was granted.
    const read = finished?.read ?? folders.map(({ path }) => path)
    const args = read.length > 0 ? { [FILES_READ]: read } : call.args
    const status = finished?.exitCode
    const { withheld, text } = await session.admit({ ...call, id, args, result: { status }, error: status !== 0 })
    if (withheld) throw new GloveboxError('ERR_UNAUTHORIZED', text)
    for (const output of [stdout, stderr]) output.release()
    return await running
  } finally {
    await guard.close()
  }
}
