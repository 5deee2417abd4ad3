import { isAbsolute, resolve } from 'node:path'
import type { CallEffects } from '../effects/call.ts'
import { webUrl } from '../effects/hosts.ts'
import { HOST_LABELS } from '../effects/labels/built-in.ts'
import { findLabel, type LabelConfig, splitName } from '../effects/labels/lookup.ts'
import { resolvePath } from '../effects/path-resolve.ts'
import { GloveboxError } from '../errors.ts'
import { covers } from '../policy/scope.ts'
import type { Scope } from '../policy/verdict.ts'
import { excerpt } from '../printable.ts'
import type { Store } from '../store/store.ts'
import type { GrantView } from './api.ts'
import { shortId } from './digest.ts'
import { Journal } from './journal.ts'

const STREAM = 'grants'
const KEPT_USES = 100

type GrantEvent =
  { type: 'granted'; grant: GrantView } | { type: 'used'; id: string; on: string[] } | { type: 'revoked'; id: string }

function apply(grants: Map<string, GrantView>, event: GrantEvent, at: number): void {
  if (event.type === 'granted') grants.set(event.grant.id, { ...event.grant })
  else if (event.type === 'revoked') grants.delete(event.id)
  else {
    const grant = grants.get(event.id)
    if (!grant) return
    grant.used++
    grant.uses = [...grant.uses.slice(1 - KEPT_USES), { at, on: event.on }]
  }
}

const refuse = (message: string): never => {
  throw new GloveboxError('ERR_USAGE', message)
}

export function checkCap(cap: number): void {
  if (!Number.isSafeInteger(cap) || cap < 1) refuse("A grant's cap is a whole number, 1 or more.")
}

/** A grant as a person wrote it, in the form in which calls are compared. One that could cover no call is refused. */
export function scopeFrom({ tool, server, destinations, folder }: Scope, config: LabelConfig): Scope {
  const labels = Object.keys(HOST_LABELS).flatMap((host) => findLabel({ tool, server }, config, host)?.label ?? [])
  const scope = { ...splitName({ tool, server }), destinations }
  if (tool === '') refuse('A grant needs the name of a tool.')
  if (labels.some(({ effect }) => effect === 'shell')) {
    if (folder !== undefined && isAbsolute(folder)) return { ...scope, folder: resolve(folder) }
    refuse('A grant for a command needs the absolute `folder` in which it may run.')
  }
  const [label] = labels
  switch (label?.when || label?.runs ? undefined : label?.effect) {
    case 'spend':
    case 'delete':
    case 'account':
      return refuse('A tool that spends, deletes or changes an account asks every time.')
    case 'message':
    case 'grant':
      return destinations.length > 0 ? scope : refuse('A grant for this tool needs its recipients.')
    case 'fetch':
      return destinations.length > 0 && destinations.every(webUrl)
        ? scope
        : refuse('A grant for a fetch needs origins.')
    case 'edit':
      if (destinations.length === 0 || !destinations.every(isAbsolute))
        refuse('A grant for an edit needs absolute paths.')
      return { ...scope, destinations: destinations.map((path) => resolvePath(path, '/').path) }
    default:
      return scope
  }
}

/** Standing grants: a `task` answer with a cap on uses and no end. They hold for every session. */
export class Grants {
  readonly #journal: Journal<Map<string, GrantView>, GrantEvent>

  constructor(store: Store) {
    this.#journal = new Journal(store, { initial: () => new Map(), apply })
  }

  async list(): Promise<GrantView[]> {
    return structuredClone([...(await this.#journal.read(STREAM)).values()])
  }

  async add({ tool, server, destinations, folder, links, cap }: Scope & { cap: number }): Promise<GrantView> {
    checkCap(cap)
    const id = shortId()
    return this.#journal.update(STREAM, (_, at) => {
      const grant: GrantView = {
        id,
        tool,
        ...(server !== undefined && { server }),
        destinations,
        ...(folder !== undefined && { folder }),
        ...(links !== undefined && { links }),
        cap,
        used: 0,
        uses: [],
        at,
      }
      return {
        value: grant,
        events: [{ type: 'granted', grant }],
        receipts: [{ action: 'approval', facts: { grant: id, tool, cap }, content: JSON.stringify(destinations) }],
      }
    })
  }

  /** Spends one use of a grant that covers the call, and gives its id. */
  use(call: CallEffects): Promise<string | undefined> {
    return this.#journal.update(STREAM, (grants) => {
      const grant = [...grants.values()].find(
        (candidate) => candidate.used < candidate.cap && covers(candidate, call, true),
      )
      const on = [...call.args.destination, ...call.args.item].slice(0, 100).map((value) => excerpt(value))
      return { value: grant?.id, events: grant && [{ type: 'used', id: grant.id, on }] }
    })
  }

  async revoke(id: string): Promise<void> {
    const found = await this.#journal.update(STREAM, (grants) =>
      grants.has(id)
        ? { value: true, events: [{ type: 'revoked', id }], receipts: [{ action: 'revocation', facts: { grant: id } }] }
        : { value: false },
    )
    if (!found)
      throw new GloveboxError('ERR_NOT_FOUND', `There is no grant ${excerpt(id)}.`, {
        hint: '`glovebox grants` lists them.',
      })
  }
}
