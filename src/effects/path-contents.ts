import { type Dirent, readdirSync } from 'node:fs'
import { peek } from './path-resolve.ts'
import { isDependency, isSteering } from './paths.ts'

const MAX_ENTRIES = 2000

/** What is in a folder. Nothing, if it is not one or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  if (!peek(folder)?.isDirectory()) return []
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

export interface Survey {
  /** Guard and steering files, and repositories, relative to the folder. */
  protectedPaths: string[]
  /** How many entries were looked at. */
  entries: number
  /** False if the folder was too large to look through. */
  complete: boolean
}

/** Looks through a folder, nearest entries first, for what must not be moved or removed unseen. */
export function survey(folder: string): Survey {
  const result: Survey = { protectedPaths: [], entries: 0, complete: true }
  const pending = ['']
  for (const prefix of pending) {
    if (result.entries > MAX_ENTRIES) return { ...result, complete: false }
    for (const entry of entriesOf(prefix === '' ? folder : `${folder}/${prefix.slice(0, -1)}`)) {
      const path = prefix + entry.name
      result.entries++
      if (entry.name === '.git' || isSteering(path)) result.protectedPaths.push(path)
      else if (entry.isDirectory() && !isDependency(path)) pending.push(`${path}/`)
    }
  }
  return result
}
