import { randomUUID } from 'node:crypto'
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { createTwoFilesPatch } from 'diff'
import { maskSecrets } from '../../effects/secrets.ts'
import { GloveboxError, messageOf } from '../../errors.ts'
import { keyOf, textIn, writeWhole } from '../../files.ts'
import { makePrivateHome } from '../../store/private-home.ts'
import { exactText } from './exact-text.ts'
import type { Wiring } from './host.ts'

const BOM = '\ufeff'

/** `undefined` is a file that is not there. */
export interface Change {
  file: string
  before: string | undefined
  after: string | undefined
}

/** What `--undo` needs in order to give back the very bytes: the file before setup, and a digest of it after. */
interface Backup {
  before?: string | undefined
  after: string
}

const backupFile = (home: string, file: string): string => join(home, 'setup', `${keyOf(file)}.json`)

function backupOf(home: string, file: string, text: string | undefined): Backup | undefined {
  const backup: Backup | null = JSON.parse(textIn(backupFile(home, file)) ?? 'null')
  return backup && text !== undefined && backup.after === keyOf(text) ? backup : undefined
}

function edited(content: string | undefined, edit: (text: string) => string): string | undefined {
  const mark = content?.startsWith(BOM) ? BOM : ''
  const text = content?.slice(mark.length) ?? ''
  const result = edit(text)
  return result === text ? content : mark + result
}

function changeOf({ file, wire, unwire, isOurs, isShared }: Wiring, home: string, undo: boolean): Change {
  try {
    const before = exactText(file)
    if (undo && isOurs) return { file, before, after: undefined }
    const backup = undo && !isShared && backupOf(home, file, before)
    // Even the old bytes may be wired: they can have come from another machine, among the user's dotfiles.
    return { file, before, after: edited(backup ? backup.before : before, undo ? unwire : wire) }
  } catch (cause) {
    throw new GloveboxError('ERR_SETUP', `${file} cannot be edited, so nothing was changed. ${messageOf(cause)}`, {
      cause,
    })
  }
}

/** What setup would change. It reads files, and writes none. */
export const planOf = (wirings: Wiring[], home: string, undo = false): Change[] =>
  wirings.map((wiring) => changeOf(wiring, home, undo)).filter(({ before, after }) => before !== after)

/** A unified diff. Lines that only give context may hold the user's keys. */
export function diffOf({ file, before, after }: Change): string {
  const nameOf = (text: string | undefined) => (text === undefined ? '/dev/null' : file)
  const patch = createTwoFilesPatch(nameOf(before), nameOf(after), before ?? '', after ?? '', undefined, undefined, {
    context: 2,
  })
  return maskSecrets(patch.slice(patch.indexOf('--- ')).replaceAll('\r', '').replace(BOM, '').trimEnd())
}

/** A settings file is often a link into a repository of dotfiles, and must stay one. */
function linkTarget(file: string): string {
  if (existsSync(file)) return realpathSync(file)
  return lstatSync(file, { throwIfNoEntry: false }) ? resolve(dirname(file), readlinkSync(file)) : file
}

/** Writes the new text beside the file. */
function draft({ file, after = '' }: Change, path: string, newMode: number): void {
  mkdirSync(dirname(path), { recursive: true })
  const old = statSync(file, { throwIfNoEntry: false })
  writeFileSync(path, after, { mode: 0o600, flush: true })
  chmodSync(path, old?.mode ?? newMode)
  if (old && process.getuid?.() === 0) chownSync(path, old.uid, old.gid)
}

function writing(file: string, outcome: string, write: () => void): void {
  try {
    write()
  } catch (cause) {
    throw new GloveboxError('ERR_SETUP', `${file} could not be written${outcome}: ${messageOf(cause)}`, { cause })
  }
}

function keepBackup(home: string, { file, before, after }: Change): void {
  const [earlier, isFirst] = [backupOf(home, file, before), !existsSync(backupFile(home, file))]
  // Once a wired file has been edited, its old bytes are no longer what the user would want back.
  const backup: Backup = { before: earlier ? earlier.before : before, after: keyOf(after ?? '') }
  if (earlier || isFirst) writeWhole(backupFile(home, file), JSON.stringify(backup))
}

/** Makes the changes, each file whole or not at all. A new file is private unless it is `shared` by all users. */
export function applyPlan(changes: Change[], home: string, { undo = false, shared = false } = {}): void {
  // The host may have saved its settings while the person read the diff.
  const stale = changes.find(({ file, before }) => exactText(file) !== before)
  if (stale)
    throw new GloveboxError('ERR_SETUP', `${stale.file} has just changed, so nothing was written.`, {
      hint: 'Run the command again.',
    })
  makePrivateHome(home)
  const suffix = `.${randomUUID()}`
  const steps = changes.map((change) => ({ ...change, target: linkTarget(change.file) }))
  try {
    // Every draft comes first, so that one read-only folder cannot leave a host half wired.
    for (const step of steps) {
      writing(step.file, ', so nothing was changed', () => draft(step, step.target + suffix, shared ? 0o644 : 0o600))
    }
    for (const step of steps) {
      const { file, after, target } = step
      writing(file, '', () => (after === undefined ? rmSync(target) : renameSync(target + suffix, target)))
      if (undo) rmSync(backupFile(home, file), { force: true })
      else keepBackup(home, step)
    }
  } finally {
    for (const { target } of steps) if (existsSync(target + suffix)) rmSync(target + suffix)
  }
}
