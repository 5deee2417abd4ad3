import * as z from 'zod/mini'

const names = z.array(z.string().check(z.minLength(1)))

/** All declared trust. Each key trades a stated risk for fewer questions: see docs/policy.md. */
export const trustSchema = z.partial(
  z.strictObject({
    /** People who may be messaged without being named. `@example.com` is everyone at that domain. */
    members: names,
    /** Internal channels that may be posted to without being named. */
    channels: names,
    /** A URL in a member's chat message may be fetched. */
    memberLinks: z.boolean(),
    /** The participants of an event that the user named may be invited to a new one. */
    eventInvitees: z.boolean(),
    /** A private item's title may join the user's words with whole values that the session has seen. */
    privateTitles: z.boolean(),
  }),
)

/** The part of the config that the policy reads. */
export interface PolicyConfig {
  mode?: 'auto' | 'unattended' | 'never' | undefined
  strict?: boolean | undefined
  taintGate?: boolean | undefined
  /** The user's own addresses. */
  self?: readonly string[] | undefined
  trust?: z.output<typeof trustSchema> | undefined
  fetch?: { allow?: readonly string[] | undefined; deny?: readonly string[] | undefined } | undefined
}
