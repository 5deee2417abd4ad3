import { readFileSync } from 'node:fs'
import { dirname } from 'node:path/posix'
import { entriesOf } from '../../path-contents.ts'
import { peek } from '../../path-resolve.ts'
import { isInside, realFolder } from '../../paths.ts'
import type { Call } from '../call.ts'

/**
 * Even `git status` runs what a repository's config names. The workspace's own config is a steering file, so it is the
 * user's. That of a repository elsewhere is not, nor is that of a bare one, which is a folder of ordinary files.
 */
export function checkRepository(call: Call): void {
  const { places, written } = call.findings
  for (const { file, known } of call.targets('.')) {
    call.findings.add({ kind: 'read', file, rule: call.rule })
    const root = places.workspace.map(realFolder).find((it) => isInside(file.path, it))
    let trusted = root !== undefined && known === 'exactly' && !file.external
    for (let folder = file.path; trusted && !peek(`${folder}/.git`); folder = dirname(folder)) {
      trusted = !peek(`${folder}/HEAD`) && !written.has(`${folder}/HEAD`) && !call.findings.copies.has(folder)
      if (folder === root) break
    }
    if (!trusted) call.findings.unproven("git in a repository that is not the workspace's")
  }
}

const textOf = (path: string) => (peek(path) ? readFileSync(path, 'utf8') : '')

/** False only if the workspace's repository is known to have no hooks. */
export function mayHaveHooks({ findings: { places }, cwds }: Call): boolean {
  const [root] = places.workspace
  if (root === undefined || cwds.some((cwd) => cwd !== root) || !peek(`${root}/.git`)?.isDirectory()) return true
  const configs = [
    `${root}/.git/config`,
    `${places.userHome}/.gitconfig`,
    `${places.userHome}/.config/git/config`,
    '/etc/gitconfig',
  ]
  return (
    peek(`${root}/.git/hooks`)?.isSymbolicLink() === true ||
    entriesOf(`${root}/.git/hooks`).some(({ name }) => !name.endsWith('.sample')) ||
    configs.some((path) => /hook|\[\s*include|driver/i.test(textOf(path)))
  )
}
