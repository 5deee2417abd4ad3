import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'
import type { Layout } from './layout.ts'
import { decoded, type Survey } from './survey.ts'

/** What a sandbox has to enforce inside the workspace. */
export interface Protection {
  readOnly: string[]
  /** Folders that cannot be renamed or removed, since that would free a protected name. Outermost first. */
  pinned: string[]
  channels: string[]
}

export function protectionOf({ roots }: Layout, { steering, channels }: Survey): Protection {
  const isBelow = (path: string) => roots.some((root) => path !== root.path && isInside(path, root.path))
  const named = [...steering.keys()].map(decoded)
  // A link is protected through what it leads to.
  const readOnly = [...new Set(named.map(realOrSame))].filter((path) => isBelow(path) && existsSync(path)).sort()
  const pinned = new Set<string>()
  for (const path of [...named, ...readOnly]) {
    for (let folder = dirname(path); isBelow(folder); folder = dirname(folder)) pinned.add(folder)
  }
  return { readOnly, pinned: [...pinned].filter((folder) => existsSync(folder)).sort(), channels }
}
