import { LRUCache } from 'lru-cache'
import { GloveboxError, messageOf } from '../../errors.ts'
import type { Admitted, Call, CallResult, Decision, Session } from '../../guard/api.ts'
import { digestOf } from '../../guard/digest.ts'
import { excerpt } from '../../printable.ts'
import { systemPrompt } from '../../scan/system-prompt.ts'

export type SdkCall = Call & { id: string }

/** Models reuse call ids, so the guard's id also covers the tool and the arguments that a person is shown. */
export const callOf = (callId: string | undefined, tool: string, args: unknown): SdkCall => ({
  id: digestOf([callId, tool, args]),
  tool,
  args,
})

export const withSystemPrompt = (instructions: string | undefined): string =>
  instructions ? `${instructions}\n\n${systemPrompt}` : systemPrompt

export const cannotGuard = (tool: string): GloveboxError =>
  new GloveboxError('ERR_USAGE', `The tool ${excerpt(tool)} does not run in this process, so it cannot be guarded.`, {
    hint: 'Replace it with a function tool. What a provider or a client runs by itself never passes the guard.',
  })

/**
 * A session, in the two steps that agent SDKs have: "does this need approval?", then "run it".
 * Only the second enforces, since an SDK's own settings can skip the first.
 */
export class ToolGate {
  readonly #session: Session
  readonly #decided = new LRUCache<string, Decision>({ max: 1000 })

  constructor(session: Session) {
    this.#session = session
  }

  async asks(call: SdkCall): Promise<boolean> {
    const decision =
      this.#decided.get(call.id) ?? (await this.#session.decide({ ...call, hostAsks: true, idMayRecur: true }))
    this.#decided.set(call.id, decision)
    // A guard that runs as another user takes no yes from this process. It has parked the question for its operator.
    return decision.outcome === 'ask' && decision.request === undefined
  }

  /**
   * Why the call must not run, or nothing if it may. `approved` is the SDK's word that a person said yes. It counts
   * only for a question that the guard put, so an "always approve" lifts nothing. Any other question is parked.
   */
  async refusal(call: SdkCall, approved: boolean): Promise<string | undefined> {
    const earlier = this.#decided.get(call.id)
    this.#decided.delete(call.id)
    const isOpen = !earlier || earlier.outcome === 'ask'
    if (isOpen && approved && (await this.#session.confirm(call.id, 'once'))) return undefined
    const { outcome, message } = isOpen ? await this.#session.decide({ ...call, idMayRecur: true }) : earlier
    return outcome === 'allow' ? undefined : `Glovebox did not run this call. ${message}`
  }

  admit(result: CallResult): Promise<Admitted> {
    return this.#session.admit(result)
  }

  /** An error's text reaches the model like any result, and can be a stranger's words. */
  async admitError(call: SdkCall, error: unknown): Promise<unknown> {
    const text = error instanceof Error || typeof error === 'string' ? messageOf(error) : (JSON.stringify(error) ?? '')
    const admitted = await this.admit({ ...call, result: text, error: true })
    return admitted.text === text ? error : new Error(admitted.text, { cause: error })
  }
}

export const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value) ?? 'null')
