import { EventEmitter } from 'node:events'
import { LRUCache } from 'lru-cache'
import type { Config } from '../config/schema.ts'
import { chooseDetector } from '../detect/choose.ts'
import type { Detector } from '../detect/detector.ts'
import type { Store } from '../store/store.ts'
import type { Call, SessionOptions } from './api.ts'
import { Authority } from './authority.ts'
import { Definitions } from './definitions.ts'
import { Families } from './families.ts'
import { Grants } from './grants.ts'
import { GROUP, type GroupEvent, type GroupState } from './group-state.ts'
import { Journal } from './journal.ts'
import { type PartScanner, scanPart } from './scan-part.ts'
import { scanOnThreads } from './scan-threads.ts'
import { sharedTable, type Table } from './shared-table.ts'

/** One caller's hold on a session. */
export interface Seat {
  id: string
  options: SessionOptions
}

/** What all of a guard's sessions share. */
export interface Core {
  home: string
  config: Config
  store: Store
  detector: Detector
  scanPart: PartScanner
  sessions: Journal<GroupState, GroupEvent>
  authority: Authority
  families: Families
  grants: Grants
  definitions: Definitions
  /** MCP calls that a hook has decided, by id, for the gateway that will relay them. */
  hooked: Table<{ seat: Seat; call: Call }>
  /** The end of each group's last external result. It is content, so it stays out of the store. */
  tails: Table<string>
  /** Emits a parked request's id when this process records its answer. */
  answers: EventEmitter
  log(message: string): void
}

export async function assemble(parts: Pick<Core, 'home' | 'config' | 'store' | 'log'>, threads = false): Promise<Core> {
  const { config, store } = parts
  const detector = await chooseDetector(config.detector)
  const scan = threads ? scanOnThreads(config.detector) : scanPart
  const table = <Value extends object | string>(name: string, max: number): Table<Value> =>
    threads ? sharedTable(`${name} ${parts.home}`, max) : new LRUCache<string, Value>({ max })
  return {
    ...parts,
    detector,
    scanPart: scan,
    sessions: new Journal(store, GROUP),
    authority: new Authority(parts),
    families: new Families(store),
    grants: new Grants(store),
    definitions: new Definitions(store, (part) => scan(part, { detector, limits: config.limits })),
    hooked: table('hooked', 2000),
    tails: table('tails', 10_000),
    answers: new EventEmitter().setMaxListeners(0),
  }
}
