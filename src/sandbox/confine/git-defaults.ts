import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { bytesOf, type RawPath, type Survey } from './survey.ts'

// `git init` and `git worktree add` make files that could steer, and that as git writes them do not.

const MOST_BYTES = 4096
const PLAIN_CONFIG =
  /^\[core\]\n(?:\t(?:repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase|precomposeunicode) = (?:0|true|false)\n)*$/

/** A file with a second name could be changed later under that one. */
function textOf(raw: RawPath): string {
  const stats = lstatSync(bytesOf(raw))
  return stats.isFile() && stats.nlink === 1 && stats.size <= MOST_BYTES ? readFileSync(bytesOf(raw), 'latin1') : ''
}

const holdsOnlySamples = (raw: RawPath): boolean =>
  lstatSync(bytesOf(raw)).isDirectory() &&
  readdirSync(bytesOf(raw), { withFileTypes: true }).every((entry) => entry.isFile() && entry.name.endsWith('.sample'))

function isDefault(raw: RawPath, surveyed: Survey['steering']): boolean {
  if (raw.endsWith('/.git/config')) return PLAIN_CONFIG.test(textOf(raw))
  if (/\/\.git\/(?:hooks|branches)$/.test(raw)) return holdsOnlySamples(raw)
  if (/\/\.git\/worktrees\/[^/]+\/commondir$/.test(raw)) return textOf(raw) === '../..\n'
  if (!raw.endsWith('/.git')) return false
  // Without its `commondir`, that folder would be a repository whose config nothing protects.
  const common = `${/^gitdir: ([^\n]+)\n$/.exec(textOf(raw))?.[1]}/commondir`
  return surveyed.has(common) && isDefault(common, surveyed)
}

/** Whether a new steering file is one of those. It is looked at again in every sweep, for as long as it can change. */
export function isGitDefault(raw: RawPath, surveyed: Survey['steering']): boolean {
  try {
    return isDefault(raw, surveyed)
  } catch {
    return false
  }
}
