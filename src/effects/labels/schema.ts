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
    /** A chat's channels, where calls take an id and the user says `#name`. */
    channels: z.strictObject({ id: field, name: field }),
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
  /** Each argument's role. `a.b` names a field inside an argument; `a/b` joins two arguments into one value. */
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
  /** It reads only the paths that it names, and nothing in the folders below them. */
  shallow: z.optional(z.boolean()),
  /** It looks into the files below a folder: `all` of them, or the `visible` ones, with no name that starts with a dot. */
  searches: z.optional(z.enum(['all', 'visible'])),
  /** Its server has folders of its own, so a relative path need not start in the workspace, and none is scratch. */
  ownFolders: z.optional(z.boolean()),
  /** The shell command that it amounts to, with `{name}` for an argument. The call is judged as that command too. */
  runs: z.optional(z.string()),
  returns: z.optional(returns),
}

const choices = z.array(z.union([z.string(), z.number(), z.boolean()]))

/** `true`: the argument is given. A list: it is one of these. `has`: it holds one of these, in any letter case. */
const condition = z.union(
  [z.literal(true), choices, z.strictObject({ has: choices })],
  'expected true, a list of values, or { "has": [values] }',
)

export type Condition = z.output<typeof condition>

export const labelSchema = z.strictObject({
  ...shape,
  /** Labels for certain arguments. The first whose `if` holds takes the place of this one. */
  when: z.optional(z.array(z.strictObject({ if: z.record(z.string(), condition), ...shape }))),
})

export type Label = z.output<typeof labelSchema>

export type Labels = Readonly<Record<string, Label>>
