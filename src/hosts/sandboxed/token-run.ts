// A whole program under a token. The guard checks the chain, its revocation and the proof, and writes the receipts.
import { FILES_READ, RUN_SERVER } from '../../effects/labels/glovebox.ts'
import { GloveboxError } from '../../errors.ts'
import type { Permit } from '../../guard/api.ts'
import { loadHeldToken } from '../../guard/token-file.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { LIMIT_NAMES, type SomeLimits } from '../../sandbox/wasi/limits.ts'
import type { Finished } from '../../sandbox/wasi/protocol.ts'
import { connectGuard } from '../../server/client.ts'
import { leafOf } from '../../tokens/token.ts'
import { grantsOfPermit, permits } from './grants.ts'

interface Asked {
  /** The module's file name. */
  name: string
  args: string[]
  folders: Grant[]
  limits: SomeLimits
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

export async function runWithToken(
  file: string,
  asked: Asked,
  run: (folders: Grant[], limits: SomeLimits) => Promise<Finished>,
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
    let finished: Finished | undefined
    try {
      finished = await run(folders, limits)
      return finished
    } finally {
      // The output has gone to the token's holder, so what the program read taints the chain. One that was stopped
      // may have read anything that it was granted.
      const read = finished?.read ?? folders.map(({ path }) => path)
      const args = read.length > 0 ? { [FILES_READ]: read } : call.args
      await session.admit({
        ...call,
        id,
        args,
        result: { status: finished?.exitCode },
        error: finished?.exitCode !== 0,
      })
    }
  } finally {
    await guard.close()
  }
}
