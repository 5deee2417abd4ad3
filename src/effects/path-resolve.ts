import { lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs'
import { GloveboxError } from '../errors.ts'

/** Linux gives up after as many links, and on a longer path. */
const MAX_LINKS = 40
const MAX_LENGTH = 4096

/** A link's target, or else whether anything is there. */
export type Entry = string | boolean

export interface ResolveOptions {
  /** False for what acts on a link itself, such as `rm`. */
  follow?: boolean
  /** Links that do not exist yet, but will by the time that the path is used: where each lies, and its target. */
  links?: ReadonlyMap<string, string>
  /** Shared by look-ups that are made at one moment, so that each folder on the way is asked about once. */
  seen?: Map<string, Entry> | undefined
}

export interface Resolved {
  path: string
  /** The other names that it went by on the way. Writing to `AGENTS.md` steers, wherever that link points. */
  aliases: string[]
}

let isOtherUser = false

/** Says that this process's user is not the agent's. What is closed to it may then be open to the agent. */
export function judgeForOtherUsers(): void {
  isOtherUser = true
}

/** A folder that only the agent can enter may hide a link to anywhere, so nothing in it can be judged. */
export function refuseIfBlind(error: unknown): void {
  if (!isOtherUser || (error as NodeJS.ErrnoException).code !== 'EACCES') return
  throw new GloveboxError('ERR_HOME', 'The guard may not look into a folder on that path.', {
    cause: error,
    hint: 'Its service needs the capability CAP_DAC_READ_SEARCH.',
  })
}

/** What is at a path, without following it. Nothing, if it cannot be seen. */
export function peek(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch (error) {
    refuseIfBlind(error)
    return undefined
  }
}

function attempt(read: (path: string) => string, path: string): string | undefined {
  try {
    return read(path)
  } catch {
    return undefined
  }
}

export function entryAt(path: string, seen?: Map<string, Entry>): Entry {
  const known = seen?.get(path)
  if (known !== undefined) return known
  const stats = peek(path)
  const entry = stats?.isSymbolicLink() ? (attempt(readlinkSync, path) ?? false) : stats !== undefined
  seen?.set(path, entry)
  return entry
}

const PROCESS_LINK = /^\/proc\/[^/]+\/(?:task\/[^/]+\/)?(cwd|root)$/

/** Links under these belong to a process, and ours are not the agent's. */
const isPerProcess = (path: string) => /^\/(?:proc\/|dev\/(?:fd|std))/.test(path)

/** Walks a path as the kernel would, so `..` applies after links. What does not exist is taken as written. */
export function resolvePath(path: string, cwd: string, { follow = true, links, seen }: ResolveOptions = {}): Resolved {
  const full = path.startsWith('/') ? path : `${cwd}/${path}`
  const folder = full.slice(0, full.lastIndexOf('/'))
  // Only resolved paths are looked up, so one that has been seen has no link in it.
  let current = !links?.size && seen?.get(folder) === true ? folder : ''
  const pending = full.slice(current.length).split('/').reverse()
  const aliases: string[] = []
  /** The longest part of `current` that is known to exist. Below a missing folder there is nothing to look up. */
  let existing = current
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue
    if (name === '..') {
      current = current.slice(0, Math.max(0, current.lastIndexOf('/')))
      if (existing.length > current.length) existing = current
      continue
    }
    const next = `${current}/${name}`
    if (next.length > MAX_LENGTH) return { path: next, aliases }
    let target = links?.get(next)
    if (isPerProcess(next)) {
      const link = PROCESS_LINK.exec(next)?.[1]
      if (link) target = link === 'root' ? '/' : cwd
    } else if (target === undefined && existing === current) {
      const entry = entryAt(next, seen)
      if (typeof entry === 'string') target = entry
      else if (entry) existing = next
    }
    if (target === undefined || aliases.length >= MAX_LINKS || (!follow && pending.length === 0)) {
      current = next
      continue
    }
    const rest = pending.filter((later) => later !== '' && later !== '.').reverse()
    aliases.push(rest.includes('..') ? next : [next, ...rest].join('/'))
    pending.push(...target.split('/').reverse())
    if (target.startsWith('/')) current = existing = ''
  }
  return { path: spellAsOnDisk(existing) + current.slice(existing.length) || '/', aliases }
}

const spellAsOnDisk = (path: string) =>
  process.platform === 'darwin' && path !== '' ? (attempt(realpathSync.native, path) ?? path) : path
