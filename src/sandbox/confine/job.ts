import { join } from 'node:path'
import { keyOf } from '../../files.ts'

/** A download to make before the command runs. */
export interface Install {
  /** The files that decide what is downloaded. The first lies in the project's folder. */
  inputs: string[]
  /** The package manager, and its arguments. */
  download: string[]
}

/** One command to confine. All paths are absolute. */
export interface Job {
  argv: string[]
  cwd: string
  /** The guard's home, which the command cannot see. */
  home: string
  /** Commands of one group share a private network, `/tmp` and process table. */
  group: string
  workspace: string[]
  readOnly: string[]
  installs: Install[]
  /** An install's inputs must not have changed after this time. */
  since: number
}

export const groupsFolder = (home: string): string => join(home, 'confine', 'groups')

export const groupFolder = (home: string, group: string): string => join(groupsFolder(home), keyOf(group))
