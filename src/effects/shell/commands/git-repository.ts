import { readFileSync } from 'node:fs'
import { dirname } from 'node:path/posix'
import { entriesOf } from '../../path-contents.ts'
import { peek } from '../../path-resolve.ts'
import { workspaceOf } from '../../paths.ts'
import type { Call } from '../call.ts'

/**
 * Even `git status` runs what a repository's config names. The workspace's own config is a steering file, so it is the
 * user's. That of a repository elsewhere is not, nor is that of a bare one, which is a folder of ordinary files.
 */
export function checkRepository(call: Call): void {
  const { places, foreseen, copies } = call.findings
  for (const { file, known } of call.targets('.')) {
    call.findings.add({ kind: 'read', file, rule: call.rule })
    const root = workspaceOf(file.path, places)
    let trusted = root !== undefined && known === 'exactly' && !file.external
    // A `.git` beside it is no comfort: git passes over one whose own `HEAD` has been spoiled.
    for (let folder = file.path; trusted; folder = dirname(folder)) {
      trusted = !call.findings.exists(`${folder}/HEAD`) && !foreseen.has(`${folder}/HEAD`) && !copies.has(folder)
      if (folder === root) break
    }
    if (!trusted) call.findings.unproven("git in a repository that is not the workspace's")
  }
}

const textOf = (path: string) => (peek(path) ? readFileSync(path, 'utf8') : '')

/** Whether the current folder's repository has hooks or merge drivers. Undefined if it cannot be seen. */
export function hasHooks({ findings: { places }, cwds }: Call): boolean | undefined {
  const [cwd = '/'] = cwds
  let root = cwd
  while (root !== '/' && !peek(`${root}/.git`)) root = dirname(root)
  if (cwds.length > 1 || !peek(`${root}/.git`)?.isDirectory()) return undefined
  const home = places.userHome
  const configs = [`${root}/.git/config`, `${home}/.gitconfig`, `${home}/.config/git/config`, '/etc/gitconfig']
  return (
    peek(`${root}/.git/hooks`)?.isSymbolicLink() === true ||
    entriesOf(`${root}/.git/hooks`).some(({ name }) => !name.endsWith('.sample')) ||
    configs.some((path) => /hook|\[\s*include|driver/i.test(textOf(path)))
  )
}
