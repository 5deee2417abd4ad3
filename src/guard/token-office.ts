import { GloveboxError } from '../errors.ts'
import { excerpt } from '../printable.ts'
import type { Link } from '../tokens/link.ts'
import { leafOf } from '../tokens/token.ts'
import type { TokenOffice, TokenView } from './api.ts'
import type { Core } from './core.ts'
import { updateGroup } from './groups.ts'
import { resolvedTerms } from './token-terms.ts'

const viewOf = ({ id, holder, claims, tools }: Link): TokenView => ({
  id,
  holder,
  tools: structuredClone(tools),
  expiresAt: claims.exp * 1000,
  depth: claims.del_max_depth - claims.del_depth,
})

export function tokenOfficeOf(core: Core): TokenOffice {
  const { authority } = core
  return {
    issue: async (terms) => authority.issue(resolvedTerms(terms)),
    issuer: async () => authority.key.x,

    async verify(token) {
      const chain = authority.chainOf(token)
      await authority.checkStanding(chain)
      return chain.links.map(viewOf)
    },

    revoke: async (token, reason) => authority.revoke(typeof token === 'string' ? token : leafOf(token).id, reason),

    release: (session) =>
      updateGroup(core, session, ({ state }) => {
        if (!state.bound?.has(session))
          throw new GloveboxError('ERR_NOT_FOUND', `No session ${excerpt(session)} has presented a token.`)
        return {
          value: undefined,
          events: [{ type: 'released', session }],
          receipts: [{ action: 'clearing', session, facts: { lifted: 'token' } }],
        }
      }),
  }
}
