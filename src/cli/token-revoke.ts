// Whoever revokes a token stops worrying about it. So it is revoked first, and then made sure to be the one they meant.
import { existsSync } from 'node:fs'
import { isTokenFault } from '../guard/bearer.ts'
import { loadToken } from '../guard/token-file.ts'
import { resolveHome } from '../home.ts'
import { leafOf } from '../tokens/token.ts'
import { withOperator } from './operator.ts'
import { usage } from './options.ts'
import { print } from './print.ts'
import { withLog } from './receipt-log.ts'

const done = (id: string) => print(`Revoked ${id}, and every token derived from it.`)

const tokenLike = (id: string) => withLog((log) => log.tokenLike(id))

/** No receipt names a token that was derived and never used, so an unknown id is no error. */
async function revokeId(id: string, reason: string | undefined): Promise<void> {
  await withOperator((operator) => operator.tokens.revoke(id, reason))
  const known = await tokenLike(id)
  if (known === id) return done(id)
  if (known) throw usage(`No token was ended: ${id} is mistyped.`, `The receipts name ${known}.`)
  print(
    `${id} is now refused, but no receipt in ${resolveHome()} names such a token.`,
    'Unless it was derived and never used, the id or the home is wrong, and the token still works.',
  )
}

async function revokeFile(file: string, reason: string | undefined): Promise<void> {
  const token = await loadToken(file)
  const wasValid = await withOperator(async ({ tokens }) => {
    const links = await tokens.verify(token).catch((error) => (isTokenFault(error) ? undefined : Promise.reject(error)))
    await tokens.revoke(token, reason)
    return links !== undefined
  })
  // In a fleet, another server's root is in the same receipts.
  if (wasValid || (await tokenLike(leafOf({ chain: token.chain.slice(0, 1) }).id))) return done(leafOf(token).id)
  throw usage(
    `No token was ended: the guard in ${resolveHome()} does not accept ${file}, and has no receipt of it.`,
    'Set GLOVEBOX_HOME to the home that issued it.',
  )
}

export function revoke(named: string, { reason }: { reason?: string }): Promise<void> {
  const isId = /^[\da-f]+$/i.test(named) && !existsSync(named)
  return isId ? revokeId(named.toLowerCase(), reason) : revokeFile(named, reason)
}
