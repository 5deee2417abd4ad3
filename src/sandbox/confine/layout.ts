import { lstatSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { GloveboxError } from '../../errors.ts'
import { realOrSame, textIn } from '../../files.ts'
import type { Job } from './job.ts'

/** The project's folders, as a confined command gets them. All paths are resolved. */
export interface Layout {
  /** Writable folders. `as` is put before the names in one when they are looked up as steering files. */
  roots: { path: string; as: string }[]
  /** The rest of the repository, if the workspace is only a part of it. It can be read. */
  around: string[]
  /** Inside the roots: what is protected like a steering file. */
  readOnly: string[]
}

const isTooWide = (folder: string): boolean => isInside(realOrSame(homedir()), folder) || folder === realOrSame('/tmp')

/** A linked work tree's repository. It must point back: any confined command can write a file named `.git`. */
function linkedRepository(dotGit: string): string | undefined {
  const target = /^gitdir: (.+)/.exec(textIn(dotGit) ?? '')?.[1]
  if (!target) return undefined
  const own = resolve(dirname(dotGit), target)
  const back = textIn(join(own, 'gitdir'))?.trim()
  return back && realOrSame(resolve(own, back)) === dotGit ? realpathSync(join(own, '../..')) : undefined
}

function repositoryOf(folder: string): { top: string; git: string } | undefined {
  for (let top = folder; !isTooWide(top); top = dirname(top)) {
    const dotGit = join(top, '.git')
    const found = lstatSync(dotGit, { throwIfNoEntry: false })
    const git = found?.isDirectory() ? dotGit : found?.isFile() && linkedRepository(dotGit)
    if (git) return { top, git }
  }
  return undefined
}

function hooksFolder({ top, git }: { top: string; git: string }): string[] {
  const named = /^[ \t]*hookspath[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(textIn(join(git, 'config')) ?? '')?.[1]
  return named ? [resolve(top, named.trim())] : []
}

export function layoutOf({ workspace, readOnly, home }: Pick<Job, 'workspace' | 'readOnly' | 'home'>): Layout {
  const folders = workspace.map(realOrSame)
  const unfit = (why: string) =>
    new GloveboxError('ERR_USAGE', `A confined command needs a project folder as its workspace, ${why}.`)
  if (folders.length === 0 || folders.some(isTooWide)) throw unfit('not the home folder or one that all share')
  if (folders.some((folder) => isInside(folder, realOrSame(home)))) throw unfit("outside the guard's home")
  if (!folders.every((folder) => lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()))
    throw unfit('one that exists')

  const isOutside = (path: string) => !folders.some((folder) => isInside(path, folder))
  const repositories = folders.flatMap((folder) => repositoryOf(folder) ?? [])
  const outside = (paths: string[]) => [...new Set(paths)].filter(isOutside)
  return {
    roots: [
      ...folders.map((path) => ({ path, as: '' })),
      ...outside(repositories.map(({ git }) => git)).map((path) => ({ path, as: '.git/' })),
    ],
    around: outside(repositories.map(({ top }) => top)),
    readOnly: [...readOnly, home, ...repositories.flatMap(hooksFolder)].flatMap((path) => [path, realOrSame(path)]),
  }
}
