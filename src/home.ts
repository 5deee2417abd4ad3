import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** The folder that holds the config, the store and the keys. */
export const resolveHome = (home?: string): string =>
  resolve(home || process.env.GLOVEBOX_HOME || join(homedir(), '.glovebox'))

/** The path with a leading `~` spelt out. */
export const withoutTilde = (path: string, userHome: string): string =>
  path === '~' || path.startsWith('~/') ? userHome + path.slice(1) : path
