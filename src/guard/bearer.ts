// The token's part in a call: who presents it, and whether it objects.
import type { CallEffects } from '../effects/call.ts'
import { splitName } from '../effects/labels/lookup.ts'
import { resolvePath } from '../effects/path-resolve.ts'
import { GloveboxError } from '../errors.ts'
import type { Reason } from '../policy/verdict.ts'
import { fullName } from '../tokens/allowance.ts'
import type { Chain } from '../tokens/chain.ts'
import { type Attempt, objectionTo, type Permit, permitOf } from '../tokens/permit.ts'
import { ADMIT, checkProof, prove, type SpentProof } from '../tokens/proof.ts'
import type { Call } from './api.ts'
import type { Core, Seat } from './core.ts'
import { type GroupState, maySpend } from './group-state.ts'
import { isBound, readGroup, updateSeat } from './groups.ts'
import { share, type Tie, withKin } from './kinship.ts'

/** What came of the token that a call was made with, or without. */
export interface Bearer extends Tie {
  /** The tool's full name, as the holder called it. A hook may know its server by another name. */
  tool: string
  chain?: Chain | undefined
  adrift?: Attempt['adrift']
  /** Its proof, which holds, and has yet to be spent. */
  proof?: SpentProof | undefined
  /** Why the call is refused, whatever it does. */
  refusal?: Reason | undefined
}

const REQUIRED: Reason = { code: 'token-required', message: 'Calls here need a token, and this one has none.' }

const REPLAYED: Reason = {
  code: 'token-invalid',
  message: "The token's proof has been used before, or the clock was set back.",
}

export const isTokenFault = (error: unknown): error is GloveboxError =>
  error instanceof GloveboxError && error.code.startsWith('ERR_TOKEN_')

export const holdersOf = (chain: Chain | undefined): string[] => chain?.links.map(({ holder }) => holder) ?? []

/** Checks the chain, the proof, and that no link has expired or been revoked. */
export async function authenticate({ authority }: Core, { id, options }: Seat, call: Call): Promise<Bearer> {
  const { token } = options
  const tool = fullName(call)
  if (!token) return { tool, holders: [] }
  try {
    const chain = authority.chainOf(token)
    const subject = { session: id, call }
    const proof = checkProof(chain, call.proof ?? prove(token, subject), subject, Date.now())
    await authority.checkStanding(chain)
    const adrift = splitName(call).server !== undefined && call.cwd === undefined
    return { tool, session: id, holders: holdersOf(chain), chain, proof, adrift }
  } catch (error) {
    if (!isTokenFault(error)) throw error
    return { tool, session: id, holders: [], refusal: { code: 'token-invalid', message: error.message } }
  }
}

/**
 * Brings a bearer into a group: spends its proof, and ties the group to its holders. The events share an append with
 * the decision, so of any number of processes that are shown one proof, only one sees it unspent.
 */
export async function present(core: Core, state: GroupState, { proof, ...bearer }: Bearer) {
  const events = await share(core, state, bearer)
  const seen = await withKin(core, state, bearer.holders)
  if (proof && !maySpend(state, proof)) return { seen, events, bearer: { ...bearer, refusal: REPLAYED } }
  if (proof) events.push({ type: 'proved', ...proof })
  return { seen, events, bearer }
}

/** For a call that joins a hook's session. Its own session spends the proof and is bound to tokens; the hook's is not. */
export async function asGuest(core: Core, own: Seat, given: Bearer): Promise<Bearer> {
  if (!own.options.token)
    return isBound((await readGroup(core, own.id)).state, own) ? { ...given, refusal: REQUIRED } : given
  return updateSeat(core, own, async ({ state }) => {
    const { bearer, events } = await present(core, state, given)
    return { value: { ...bearer, session: undefined }, events }
  })
}

/**
 * A result only ever tightens, so its token may have expired and its proof is not spent. But a chain is no secret: it
 * takes a proof to tie a group to a family, or anyone could taint any agent.
 */
export function bearerOfResult(core: Core, { id, options }: Seat, result: Call, state: GroupState): Bearer {
  const { token } = options
  const tool = fullName(result)
  if (!token) return { tool, holders: [] }
  const chain = core.authority.chainOf(token)
  const holders = holdersOf(chain)
  const isTied = state.family !== undefined && core.families.areOne([state.family, ...holders])
  const subject = { session: id, call: ADMIT }
  try {
    if (!isTied) checkProof(chain, result.proof ?? prove(token, subject), subject, Date.now())
    return { tool, session: id, holders, chain }
  } catch (error) {
    if (!isTokenFault(error)) throw error
    // The result still taints the group, and any family that a call has tied it to, or will.
    return { tool, session: id, holders: [], chain }
  }
}

/** Why the token, or the lack of one, refuses a call. The group's taint counts here even if the taint gate is off. */
export function refusalOf(
  { config }: Core,
  seat: Seat,
  { chain, tool, adrift, refusal }: Bearer,
  { args, effects, seen }: { args: unknown; effects: CallEffects; seen: GroupState },
): Reason | undefined {
  if (refusal) return refusal
  if (chain) return objectionTo(chain, { tool, args, effects, adrift, tainted: seen.taint !== 'clean' })
  return config.tokens?.require || isBound(seen, seat) ? REQUIRED : undefined
}

/** A holder may name a symlink inside its parent's folder. The permit leaves that out, or it would lead a sandbox away. */
export function permitFor({ chain, tool }: Bearer): Permit | undefined {
  const seen = new Map()
  return chain && permitOf(chain, tool, (folder) => resolvePath(folder, '/', { seen }).aliases.length === 0)
}
