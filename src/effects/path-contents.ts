import { type Dirent, readdirSync } from 'node:fs'
import { peek, refuseIfBlind } from './path-resolve.ts'
import { isDependency } from './paths.ts'

/** What is in a folder. Nothing, if it is not one or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  if (!peek(folder)?.isDirectory()) return []
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    refuseIfBlind(error)
    return []
  }
}

export interface Survey {
  /** Relative to the folder. What lies below one of them is left out. */
  found: string[]
  /** False if the folder was too large to look through. */
  complete: boolean
}

/** Looks through a folder, nearest entries first, passing over dependencies and git's own files. */
export function survey(folder: string, wanted: (path: string) => boolean, maxEntries: number): Survey {
  const found: string[] = []
  const pending = ['']
  let entries = 0
  for (const prefix of pending) {
    if (entries > maxEntries) return { found, complete: false }
    for (const entry of entriesOf(prefix === '' ? folder : `${folder}/${prefix.slice(0, -1)}`)) {
      const path = prefix + entry.name
      entries++
      if (wanted(path)) found.push(path)
      else if (entry.isDirectory() && entry.name !== '.git' && !isDependency(path)) pending.push(`${path}/`)
    }
  }
  return { found, complete: true }
}
