import * as z from 'zod/mini'
import { EFFECTS, ROLES } from '../effect.ts'

const field = z.string()

/** Which fields of a result's records mean something to the policy. */
const returns = z.partial(
  z.strictObject({
    /** Things with an id and a name: files, events. `people` lists an event's participants. */
    items: z.strictObject({ id: field, name: field, people: z.optional(field) }),
    /** Entries of the user's own address book. */
    contacts: z.strictObject({ name: field, address: field }),
    /** Existing members or channels: a field, or `true` for a plain list of names. */
    directory: z.union([field, z.literal(true)]),
    /** Chat messages whose author the platform has authenticated. Never mail: anyone can write a From line. */
    posts: z.strictObject({ author: field, text: field }),
    /** The address of each hit of a web search. */
    urls: field,
  }),
)

const shape = {
  effect: z.enum(EFFECTS),
  /** Each argument's role. `a.b` names a field inside an argument. */
  args: z.optional(z.record(z.string(), z.enum(ROLES))),
  /** Whose words the result is. `web` is external but public; `files` goes by the paths that the call reads. */
  provenance: z.optional(z.enum(['trusted', 'external', 'web', 'files'])),
  /** It returns identity or credentials. */
  sensitive: z.optional(z.boolean()),
  /** The kind of item that it takes or returns, so that file 13 is not taken for event 13. */
  kind: z.optional(z.string()),
  /** What it makes is the user's alone until it is shared. */
  private: z.optional(z.boolean()),
  /** Its destinations are the members and channels of a chat. */
  chat: z.optional(z.boolean()),
  /** It writes whole files, so a file that was not there before is the session's own. */
  creates: z.optional(z.boolean()),
  returns: z.optional(returns),
}

/** `true` asks only that the argument is given; a list, that it is one of these. */
const condition = z.union([z.literal(true), z.array(z.union([z.string(), z.number(), z.boolean()]))])

export const labelSchema = z.strictObject({
  ...shape,
  /** Labels for certain arguments. The first whose `if` holds takes the place of this one. */
  when: z.optional(z.array(z.strictObject({ if: z.record(z.string(), condition), ...shape }))),
})

export type Label = z.output<typeof labelSchema>

export type Labels = Readonly<Record<string, Label>>
