import { GloveboxError } from '../errors.ts'
import { excerpt } from '../printable.ts'
import type { Operator, SessionDetail, SessionSummary } from './api.ts'
import type { Core } from './core.ts'
import { evidenceOf } from './evidence.ts'
import { type Mark, UNMARKED } from './families.ts'
import { scopeFrom } from './grants.ts'
import { type GroupEvent, withoutHistory } from './group-state.ts'
import { type Group, readGroup, SESSIONS, statusOf, updateGroup } from './groups.ts'
import { unlessDamaged } from './journal.ts'
import { withKin } from './kinship.ts'
import { answerRequest, closeRequest, pendingRequests, waitingLister } from './requests.ts'
import { tokenOfficeOf } from './token-office.ts'

const LISTED_SESSIONS = 500
const PRUNED_AT_ONCE = 32

const ANSWERS = { once: 'Approved once', task: 'Approved for the task', no: 'Declined' } as const

const withReason = (text: string, reason: string | undefined): string => (reason ? `${text}: ${reason}` : text)

function lineOf(event: GroupEvent): Omit<SessionDetail['timeline'][number], 'at' | 'kind'> | undefined {
  switch (event.type) {
    case 'heard':
      return { text: excerpt(event.text, 500) }
    case 'decided':
      return { text: event.intent, tool: event.tool, outcome: event.outcome }
    case 'admitted':
      return event.source && { text: `Read ${event.source.description}`, tool: event.source.tool }
    case 'answered':
      return { text: ANSWERS[event.answer] }
    case 'cleared':
      return { text: withReason('Taint cleared', event.reason) }
    case 'pardoned':
      return { text: withReason('Called a false alarm', event.reason) }
    case 'bound':
      return { text: 'Presented a token' }
    case 'released':
      return { text: 'Released from needing a token' }
    default:
      return undefined
  }
}

const summaryOf = (id: string, group: Group, lastActive: number): SessionSummary => ({
  ...statusOf(id, group.state),
  ...(group.state.host !== undefined && { host: group.state.host }),
  ...(group.state.workspace !== undefined && { workspace: group.state.workspace }),
  lastActive,
})

/** What each of a person's two answers leaves of the taint of a session's token holders. */
const LIFTED = {
  cleared: (): Mark => UNMARKED,
  pardoned: (mark: Mark): Mark => (mark.taint === 'quarantined' ? { ...mark, taint: 'tainted' } : mark),
}

export function operatorOf(core: Core): Operator {
  /** A session's group, with the taint that reaches it along a token's chain. */
  async function seen(session: string): Promise<Group> {
    const { id, state } = await readGroup(core, session)
    return { id, state: await withKin(core, state) }
  }

  async function existing(id: string): Promise<Group> {
    const group = await seen(id)
    if (group.state.began || group.state.bound || group.state.taint !== 'clean') return group
    throw new GloveboxError('ERR_NOT_FOUND', `There is no session ${excerpt(id)}.`, {
      hint: '`glovebox sessions` lists them.',
    })
  }

  const lift = (type: 'cleared' | 'pardoned') => async (session: string, reason?: string) => {
    const { family } = (await existing(session)).state
    const withdrawn = await updateGroup(core, session, ({ state }) => ({
      value: type === 'cleared' ? [...state.parked.keys()] : [],
      events: [{ type, reason }],
      receipts: [
        {
          action: 'clearing',
          session,
          facts: { lifted: type === 'cleared' ? 'taint' : 'quarantine' },
          content: reason ?? '',
        },
      ],
    }))
    if (family !== undefined) await core.families.change(family, LIFTED[type])
    await Promise.all(withdrawn.map((request) => closeRequest(core, request)))
  }

  return {
    pending: () => pendingRequests(core),
    waiting: waitingLister(core),
    answer: (request, answer, options) => answerRequest(core, request, answer, options?.cap),

    async sessions() {
      const streams = await core.store.streams(SESSIONS, LISTED_SESSIONS)
      return Promise.all(
        streams.map(async ({ stream, at }): Promise<SessionSummary> => {
          const id = stream.slice(SESSIONS.length)
          const group = await seen(id).catch(unlessDamaged)
          // A damaged one can make no call. Opening it tells why.
          return group ? summaryOf(id, group, at) : { id, taint: 'quarantined', sources: 0, suspect: 0, lastActive: at }
        }),
      )
    },

    async session(id) {
      const group = await existing(id)
      const entries = await core.sessions.latest(SESSIONS + group.id)
      return {
        ...summaryOf(id, group, entries.at(-1)?.at ?? 0),
        read: group.state.sources.map(({ flagged, ...source }) => source),
        timeline: entries.flatMap(({ at, event }) => {
          const line = lineOf(event)
          return line ? [{ at, kind: event.type, ...line }] : []
        }),
        changed: [...group.state.changed],
      }
    },

    evidence: async (session, source) => evidenceOf(core, (await existing(session)).id, source),
    clear: lift('cleared'),
    falseAlarm: lift('pardoned'),

    async pruneSessions(before) {
      const idle = (await core.store.streams(SESSIONS)).filter(({ at }) => at < before)
      let count = 0
      // Side by side, so that they share their syncs of the disk.
      while (idle.length > 0) {
        const some = idle
          .splice(-PRUNED_AT_ONCE)
          .map((last) => core.sessions.condense(last, withoutHistory).catch(unlessDamaged))
        count += (await Promise.all(some)).filter(Boolean).length
      }
      return count
    },

    grants: () => core.grants.list(),
    grant: async (grant) => core.grants.add({ ...scopeFrom(grant, core.config), cap: grant.cap }),
    revokeGrant: (id) => core.grants.revoke(id),
    tokens: tokenOfficeOf(core),
    definitions: () => core.definitions.held(),
    acceptDefinition: (id) => core.definitions.accept(id),
  }
}
