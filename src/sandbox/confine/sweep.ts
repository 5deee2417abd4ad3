import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { messageOf } from '../../errors.ts'
import { codeOf } from '../../files.ts'
import { excerpt } from '../../printable.ts'
import { isGitDefault } from './git-defaults.ts'
import { inFolder } from './open-exactly.ts'
import { bytesOf, decoded, type RawPath, type Survey } from './survey.ts'

/** Runs `change` on a path whose folder is held open and is writable, whatever the command did to it. */
function changeEntry(raw: RawPath, change: (entry: Buffer) => void): void {
  inFolder(bytesOf(dirname(raw)), (folder) => {
    const { mode } = statSync(folder)
    if (!(mode & 0o200)) chmodSync(folder, mode | 0o200)
    change(Buffer.concat([folder, bytesOf(`/${basename(raw)}`)]))
  })
}

function moveOut(from: Buffer, to: string): void {
  try {
    renameSync(from, to)
  } catch (error) {
    if (!['EXDEV', 'EACCES'].includes(codeOf(error) ?? '')) throw error
    // First under a name that steers nothing, so that it is harmless even if the copy fails.
    const renamed = join(dirname(from.toString()), `moved-${basename(dirname(to))}`)
    renameSync(from, renamed)
    cpSync(renamed, to, { recursive: true, verbatimSymlinks: true })
    rmSync(renamed, { recursive: true })
  }
}

function moveAside(raw: RawPath, home: string): string {
  const aside = join(home, 'confine', 'aside')
  mkdirSync(aside, { recursive: true, mode: 0o700 })
  const to = join(mkdtempSync(`${aside}/`), decoded(basename(raw)))
  changeEntry(raw, (entry) => moveOut(entry, to))
  return `${excerpt(decoded(raw), 300)} would steer later runs, so it was moved aside to ${excerpt(to, 300)}`
}

/**
 * Moves aside each steering file in `now` that was not there `before`, and puts back each link that was changed,
 * since a link cannot be mounted read-only. Updates `now`, and returns a sentence for each thing done.
 */
export function sweep(before: Survey['steering'], now: Survey['steering'], home: string): string[] {
  const notes: string[] = []
  function attempt(raw: RawPath, step: () => string): void {
    try {
      notes.push(step())
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return
      notes.push(
        `${excerpt(decoded(raw), 300)} steers later runs and could not be put right: ${excerpt(messageOf(error), 200)}`,
      )
    }
  }
  for (const [raw, target] of now) {
    if (before.has(raw) && before.get(raw) === target) continue
    if (!before.has(raw) && isGitDefault(raw, now)) continue
    now.delete(raw)
    attempt(raw, () => moveAside(raw, home))
  }
  for (const [raw, target] of before) {
    if (target === undefined || now.has(raw)) continue
    attempt(raw, () => {
      changeEntry(raw, (entry) => symlinkSync(bytesOf(target), entry))
      now.set(raw, target)
      return `the link ${excerpt(decoded(raw), 300)} steers later runs, so it was put back`
    })
  }
  return notes
}
