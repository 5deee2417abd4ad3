import * as fs from 'node:fs'
import { codeOf, FILETYPE, fail } from '../abi.ts'

export interface Stats {
  type: number
  dev: bigint
  ino: bigint
  nlink: bigint
  size: bigint
  atimeNs: bigint
  mtimeNs: bigint
  ctimeNs: bigint
}

export interface FolderEntry {
  name: string
  type: number
  ino: bigint
}

function typeOf(stats: fs.BigIntStats): number {
  if (stats.isFile()) return FILETYPE.file
  if (stats.isDirectory()) return FILETYPE.directory
  return stats.isSymbolicLink() ? FILETYPE.symlink : FILETYPE.unknown
}

function plain(stats: fs.BigIntStats): Stats {
  const { dev, ino, nlink, size, atimeNs, mtimeNs, ctimeNs } = stats
  return { type: typeOf(stats), dev, ino, nlink, size, atimeNs, mtimeNs, ctimeNs }
}

export const statsOf = (fd: number): Stats => plain(fs.fstatSync(fd, { bigint: true }))

export const identityOf = ({ dev, ino }: Pick<Stats, 'dev' | 'ino'>): string => `${dev}:${ino}`

/** A hard link's other names may lie anywhere, so changing the file itself could be a write outside. */
export const hasOtherNames = ({ type, nlink }: Stats): boolean => type !== FILETYPE.directory && nlink > 1n

function stat(at: string): Stats | undefined {
  const stats = fs.lstatSync(at, { bigint: true, throwIfNoEntry: false })
  return stats && plain(stats)
}

/**
 * What is done to one name in one folder. `at` spells that name so that the kernel starts from the folder itself, and
 * none of these follows a symlink in the last place, so there is nothing on the way to swap.
 */
export const OPERATIONS = {
  stat,
  readlink: (at: string): string => fs.readlinkSync(at),
  /** Only ever of `.`, since it would follow a link. */
  list: (at: string): FolderEntry[] =>
    fs.readdirSync(at).map((name) => {
      const { type = FILETYPE.unknown, ino = 0n } = stat(`${at}/${name}`) ?? {}
      return { name, type, ino }
    }),
  mkdir: (at: string): void => fs.mkdirSync(at),
  rmdir: (at: string): void => fs.rmdirSync(at),
  unlink: (at: string): void => fs.unlinkSync(at),
  rename: (at: string, to: string): void => fs.renameSync(at, to),
  setTimes: (at: string, atime: number, mtime: number): void => fs.lutimesSync(at, atime, mtime),
}

export type Operation = keyof typeof OPERATIONS

export const perform = (operation: Operation, args: unknown[]): unknown =>
  (OPERATIONS[operation] as (...args: unknown[]) => unknown)(...args)

/** An operation for the clerk, whose names start from `folder` if that is still the folder with this identity. */
export interface Errand {
  folder: string
  identity: string
  operation: Operation
  args: unknown[]
}

export type ErrandResult = { value: unknown } | { code: string }

/** Once a process stands in a folder and has seen that it is the right one, no swap of a name above can move it. */
export function runErrand({ folder, identity, operation, args }: Errand): ErrandResult {
  const before = process.cwd()
  try {
    process.chdir(folder)
    if (identityOf(fs.statSync('.', { bigint: true })) !== identity) fail('ENOTCAPABLE')
    return { value: perform(operation, args) }
  } catch (error) {
    return { code: codeOf(error) }
  } finally {
    process.chdir(before)
  }
}
