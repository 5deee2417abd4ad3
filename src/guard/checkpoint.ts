// A state as JSON. Its Maps and Sets are tagged, so it must hold no object whose keys come from outside.
import { isRecord } from '../json.ts'

function tagged(_key: string, value: unknown): unknown {
  if (value instanceof Map) return { $map: [...value] }
  return value instanceof Set ? { $set: [...value] } : value
}

function untagged(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value
  if (Array.isArray(value.$map)) return new Map(value.$map)
  return Array.isArray(value.$set) ? new Set(value.$set) : value
}

/** An entry that holds the whole state before its events, so that earlier entries are no longer needed. */
export interface Checkpoint<State, Event> {
  state: State
  events: Event[]
}

/** Any other entry is a list of events. */
export const isCheckpoint = (body: string): boolean => body.startsWith('{')

export const writeCheckpoint = <State, Event>(checkpoint: Checkpoint<State, Event>): string =>
  JSON.stringify(checkpoint, tagged)

export const readEntry = <State, Event>(body: string): Partial<Checkpoint<State, Event>> & { events: Event[] } =>
  isCheckpoint(body) ? JSON.parse(body, untagged) : { events: JSON.parse(body) }
