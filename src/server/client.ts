import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { aborted } from 'node:util'
import { decodeText } from '../content/decode.ts'
import { extended } from '../extended.ts'
import type { Call, CallResult, Decision, Part, Session, SessionOptions, SessionSource } from '../guard/api.ts'
import { textInBytes, withheld } from '../guard/delivery.ts'
import { bytesOf } from '../scan/options.ts'
import { Link, type LinkOptions } from './link.ts'
import { toWire, type WireError } from './protocol.ts'

export interface ConnectOptions extends LinkOptions {
  /** Told why a call was refused, or a result withheld, without the guard's say. The hint is for people only. */
  onFailure?: ((failure: WireError) => void) | undefined
}

export interface RemoteGuard extends SessionSource {
  /** For methods beyond `Session`. `link.request('hello', {})` connects now, and throws if no guard can start. */
  readonly link: Link
}

// A repeat can only be stricter: taint adds up, and an approval that the lost try used is asked for again.
const QUICK = { repeatable: true }
const SCANNING = { repeatable: true, timeoutMs: 180_000 }
const WAIT_MARGIN_MS = 10_000

function refusal(id: string, { message, hint }: WireError): Decision {
  const reasons = [{ code: 'guard-unavailable', message: hint ? `${message} ${hint}` : message }]
  return { id, outcome: 'deny', reasons, message: `${message} The call was refused.` }
}

function sendablePart(part: Part): Part {
  const bytes = bytesOf(part.value)
  if (!bytes) return part
  const text = textInBytes(bytes)
  return { ...part, value: text ?? Buffer.from(bytes).toString('base64'), base64: text === undefined }
}

/** JSON would carry bytes as a list of numbers, in which no scan finds anything. */
function sendable(call: CallResult): CallResult {
  const bytes = bytesOf(call.result)
  return extended(call, {
    result: bytes ? decodeText(bytes) : call.result,
    parts: call.parts?.map(sendablePart),
  })
}

let proofs: Promise<typeof import('../tokens/proof.ts')> | undefined

function remoteSession(
  link: Link,
  failed: (error: unknown) => WireError,
  id: string,
  options?: SessionOptions,
): Session {
  const token = options?.token
  const at = { session: id, options: extended(options ?? {}, { token: token && { chain: token.chain } }) }
  /** A call has shown the guard that we hold the key, so a result need not. */
  let tied = false

  /** Proofs are signed here, so that the key never leaves this process. Without one, no cryptography is loaded. */
  async function proved<C extends Call>(call: C, method: 'decide' | 'admit'): Promise<C> {
    if (!token?.key || call.proof !== undefined || (method === 'admit' && tied)) return call
    proofs ??= import('../tokens/proof.ts')
    const { prove, ADMIT } = await proofs
    return extended(call, { proof: prove(token, { session: id, call: method === 'admit' ? ADMIT : call }) })
  }

  return {
    id,
    async hear(text) {
      await link.request('hear', { ...at, text }, QUICK)
    },
    async decide(asked) {
      const call = extended(asked, { id: asked.id ?? randomUUID() })
      try {
        const decision = await link.request('decide', { call: await proved(call, 'decide'), ...at }, QUICK)
        tied ||= decision.permit !== undefined
        return decision
      } catch (error) {
        return refusal(call.id, failed(error))
      }
    },
    async admit(call) {
      try {
        return await link.request('admit', { call: await proved(sendable(call), 'admit'), ...at }, SCANNING)
      } catch (error) {
        return withheld(call, `${failed(error).message} The result was withheld.`)
      }
    },
    checkReply: (answer) => link.request('checkReply', { ...at, answer }, SCANNING),
    async wait(request, timeoutMs, signal) {
      if (signal?.aborted) return undefined
      const patience = { repeatable: true, timeoutMs: timeoutMs + WAIT_MARGIN_MS }
      const answer = link.request('wait', { ...at, request, timeoutMs }, patience)
      return (await (signal ? Promise.race([answer, aborted(signal, answer).then(() => null)]) : answer)) ?? undefined
    },
    confirm: (callId, answer) => link.request('confirm', { ...at, callId, answer }, QUICK),
    review: (server, definitions) => link.request('review', { ...at, server, definitions }, SCANNING),
    status: () => link.request('status', at, QUICK),
  }
}

/** For Glovebox's own hosts. A program's values are checked first, in client.entry.ts. */
export async function connectGuard({ onFailure, ...where }: ConnectOptions = {}): Promise<RemoteGuard> {
  const link = new Link(where)
  function failed(error: unknown): WireError {
    const failure = toWire(error)
    onFailure?.(failure)
    return failure
  }
  // A service runs as another user, whose `~` is not the agent's.
  const defaults = link.isToService ? { userHome: homedir() } : {}
  return {
    link,
    session: (id, options) => remoteSession(link, failed, id, extended(defaults, options ?? {})),
    close: () => link.close(),
  }
}
