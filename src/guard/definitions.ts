import { GloveboxError } from '../errors.ts'
import { excerpt } from '../printable.ts'
import type { Store } from '../store/store.ts'
import type { Definition, DefinitionReview, DefinitionView, Part } from './api.ts'
import { digestOf, idOf } from './digest.ts'
import { Journal } from './journal.ts'
import { isPoisoned } from './poisoned.ts'
import type { PartScanner } from './scan-part.ts'

const STREAMS = 'definitions/'

/** One version of a definition: as it was offered, and as the model may read it. */
interface Version extends DefinitionView {
  digest: string
  readable: unknown
}

type DefinitionEvent = { type: 'pinned' | 'held'; version: Version }

/** By kind and name. Only the latest version that is held back can be accepted. */
interface Pins {
  pinned: Map<string, Version>
  held: Map<string, Version>
}

const keyOf = ({ kind, name }: Pick<Definition, 'kind' | 'name'>): string => `${kind} ${name}`

function apply({ pinned, held }: Pins, { type, version }: DefinitionEvent): void {
  if (type === 'pinned') held.delete(keyOf(version))
  ;(type === 'pinned' ? pinned : held).set(keyOf(version), version)
}

const journalOn = (store: Store) =>
  new Journal<Pins, DefinitionEvent>(store, { initial: () => ({ pinned: new Map(), held: new Map() }), apply })

async function pinsOfAll(store: Store, journal = journalOn(store)): Promise<Pins[]> {
  return Promise.all((await store.streams(STREAMS)).map(({ stream }) => journal.read(stream)))
}

/** Every tool that has been pinned, with its server. */
export const pinnedTools = async (store: Store): Promise<{ server: string; definition: unknown }[]> =>
  (await pinsOfAll(store)).flatMap(({ pinned }) =>
    [...pinned.values()].flatMap(({ kind, server, readable }) =>
      kind === 'tool' ? [{ server, definition: readable }] : [],
    ),
  )

type Scan = (part: Part) => ReturnType<PartScanner>

const CHANGED = { code: 'definition-changed', message: 'It is not the definition that was accepted before.' }

/** What servers say about themselves: scanned, pinned at first sight, and held back if it changes. */
export class Definitions {
  readonly #store: Store
  readonly #journal: Journal<Pins, DefinitionEvent>
  readonly #scan: Scan

  constructor(store: Store, scan: Scan) {
    this.#store = store
    this.#journal = journalOn(store)
    this.#scan = scan
  }

  review(server: string, definitions: Definition[]): Promise<DefinitionReview[]> {
    return this.#journal.update(STREAMS + server, async ({ pinned, held }) => {
      const events: DefinitionEvent[] = []
      const reviews: DefinitionReview[] = []
      const seen = new Map(pinned)
      for (const definition of definitions) {
        const key = keyOf(definition)
        const digest = digestOf(definition.definition)
        const pin = seen.get(key)
        let version = [pin, held.get(key)].find((known) => known?.digest === digest)
        if (!version) {
          const { poisoned, ...examined } = await this.#examine(server, definition, digest, pin)
          version = examined
          if (!pin && !poisoned) seen.set(key, version)
          events.push({ type: seen.get(key) === version ? 'pinned' : 'held', version })
        }
        const isPinned = seen.get(key) === version
        reviews.push({ status: isPinned ? 'pinned' : version.status, definition: isPinned ? version.readable : null })
      }
      return { value: reviews, events }
    })
  }

  async #examine(server: string, { kind, name, definition }: Definition, digest: string, pin: Version | undefined) {
    const report = await this.#scan({ value: definition, source: `${server}: ${name}` })
    const poisoned = isPoisoned(report)
    const findings = poisoned ? report.reasons.map(({ code, message }) => ({ code, message })) : []
    const version: Version = {
      id: idOf([server, kind, name, digest]),
      server,
      kind,
      name,
      digest,
      offered: definition,
      pinned: pin?.offered,
      // An ordinary description may speak of tags, and must come through whole.
      readable: report.trust === 'clean' && report.concealed.length === 0 ? definition : report.value,
      status: pin ? 'changed' : 'flagged',
      reasons: pin ? [CHANGED, ...findings] : findings,
    }
    return { ...version, poisoned }
  }

  async held(): Promise<DefinitionView[]> {
    const all = await pinsOfAll(this.#store, this.#journal)
    return all.flatMap(({ held }) => [...held.values()].map(({ digest, readable, ...view }) => view))
  }

  async accept(id: string): Promise<void> {
    const server = (await this.held()).find((view) => view.id === id)?.server
    const accepted =
      server !== undefined &&
      (await this.#journal.update(STREAMS + server, ({ held }) => {
        const version = [...held.values()].find((candidate) => candidate.id === id)
        if (!version) return { value: false }
        return {
          value: true,
          events: [{ type: 'pinned', version: { ...version, pinned: undefined } }],
          receipts: [{ action: 'policy', facts: { accepted: id, server }, content: JSON.stringify(version.offered) }],
        }
      }))
    if (!accepted) throw new GloveboxError('ERR_NOT_FOUND', `No definition ${excerpt(id)} is waiting.`)
  }
}
