import {
  closeSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import type { Places } from '../../effects/acts.ts'
import { judge } from '../../effects/paths.ts'
import { realOrSame, textIn, writeWhole } from '../../files.ts'
import { inFolder, openExactly } from './open-exactly.ts'

// A group's /tmp is private, yet the agent's file tools and plain commands work on the host's. So a file there that
// the agent names is copied across when it has changed: in before a confined command, and out before any other call.

const TMP_PATH = /(?<![\w.~/-])\/tmp\/[^\s'"`;|&<>()$*?[\]{}\\:,=]*/g
const MOST_NAMES = 500
const MOST_FILES = 2000
const MOST_BYTES = 64 * 1024 * 1024

interface Ledger {
  named: string[]
  /** For each file that has crossed, its state on either side just after. */
  stamps: Record<string, { host?: string | undefined; own?: string | undefined }>
}

function stampOf(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
}

/** Makes `folder`, one level at a time and never through a link. */
function makeFolder(folder: string): void {
  if (lstatSync(folder, { throwIfNoEntry: false })) return
  makeFolder(dirname(folder))
  inFolder(dirname(folder), (steady) => mkdirSync(join(steady.toString(), basename(folder))))
}

const removeEntry = (path: string): void =>
  inFolder(dirname(path), (steady) => rmSync(join(steady.toString(), basename(path)), { force: true }))

function copyFile(from: string, to: string): void {
  const fd = openExactly(from)
  try {
    const stats = fstatSync(fd)
    if (!stats.isFile() || stats.size > MOST_BYTES) return
    removeEntry(to)
    inFolder(dirname(to), (steady) =>
      writeFileSync(join(steady.toString(), basename(to)), readFileSync(fd), { flag: 'wx', mode: stats.mode & 0o755 }),
    )
  } finally {
    closeSync(fd)
  }
}

/** The paths under `/tmp` that a text names. For `/tmp/out/*.log` that is the folder. */
export const scratchPathsIn = (text: string): string[] =>
  (text.match(TMP_PATH) ?? []).map((path) => resolve(path)).filter((path) => path.startsWith('/tmp/'))

/** `in` brings across all that the agent has ever named, and `out` what it names now. `folder` is the group's. */
export function carryScratch(folder: string, direction: 'in' | 'out', named: string[], places: Places): void {
  if (process.platform !== 'linux' || (direction === 'out' && named.length === 0)) return
  const file = join(folder, 'scratch.json')
  const ledger: Ledger = JSON.parse(textIn(file) ?? '{"named":[],"stamps":{}}')
  ledger.named = [...new Set([...named, ...ledger.named])].slice(0, MOST_NAMES)
  if (direction === 'in') mkdirSync(join(folder, 'tmp'), { recursive: true, mode: 0o700 })
  const ownTmp = realOrSame(join(folder, 'tmp'))
  const [source, target] = direction === 'in' ? (['host', 'own'] as const) : (['own', 'host'] as const)

  /** Returns what lies below `path`, if it is a folder. */
  function carry(path: string): string[] {
    const { zone, secret } = judge(path, places)
    if (zone !== 'scratch' || secret || path === places.userHome) return []
    const sides = { host: path, own: join(ownTmp, relative('/tmp', path)) }
    const stats = lstatSync(sides[source], { throwIfNoEntry: false })
    if (stats?.isDirectory()) {
      const names = inFolder(sides[source], (steady) => readdirSync(steady))
      makeFolder(sides[target])
      return names.map((name) => join(path, name))
    }
    // A command that is to write `/tmp/out/log` needs the folder.
    if (existsSync(dirname(sides[source]))) makeFolder(dirname(sides[target]))
    const last = ledger.stamps[path] ?? {}
    if (stampOf(sides[source]) === last[source]) return []
    if (stats) copyFile(sides[source], sides[target])
    else if (stampOf(sides[target]) === last[target]) removeEntry(sides[target])
    ledger.stamps[path] = { host: stampOf(sides.host), own: stampOf(sides.own) }
    return []
  }

  const queue = new Set(direction === 'in' ? ledger.named : named)
  for (const path of queue) {
    try {
      for (const below of carry(path)) if (queue.size < MOST_FILES) queue.add(below)
    } catch {
      // A link, or another user's file. It stays on its side, and the command that wants it says that it is missing.
    }
  }
  writeWhole(file, JSON.stringify(ledger))
}
