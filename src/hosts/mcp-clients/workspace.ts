import { isAbsolute, resolve } from 'node:path'
import { isInside, realFolder } from '../../effects/paths.ts'
import { recordOf } from '../../json.ts'
import type { Surroundings } from '../setup/host.ts'
import { projectOf } from './clients.ts'
import { type Entry, hasVariable, serverWords } from './entry.ts'

/** The reference filesystem server and its ports, as a package, a script or a program. Each takes folders as arguments. */
const FILESYSTEM = /(?:server-filesystem|mcp-filesystem|filesystem-(?:mcp|server)|\/filesystem\/dist\/index\.js)\b/

/** A container's paths are not this machine's. */
const CONTAINER = /(?:^|[\\/])(?:docker|podman)(?:\.exe)?$/

/** Fills in those of a client's variables whose value does not depend on how the client was started. */
export function filled(word: string, file: string, { userHome }: Surroundings): string {
  const known = { userHome, HOME: userHome, 'env:HOME': userHome, workspaceFolder: projectOf(file, userHome) }
  return word
    .replace(/^~(?=\/|$)/, () => userHome)
    .replace(/\$\{([\w:]+)\}/g, (whole, name: string) => String(recordOf(known)[name] ?? whole))
}

/** The folders that the entry serves, if it is a filesystem server. Never the user's home, or a folder above it. */
export function foldersOf(entry: Entry, file: string, where: Surroundings): string[] {
  const words = serverWords(entry)
  const at = words.findIndex((word) => FILESYSTEM.test(word))
  if (at < 0 || CONTAINER.test(words[0] ?? '')) return []
  const { cwd } = entry.fields
  const base = typeof cwd === 'string' ? filled(cwd, file, where) : (projectOf(file, where.userHome) ?? '')
  return words
    .slice(at + 1)
    .filter((word) => word !== '' && !word.startsWith('-') && word !== 'mcp-server-filesystem')
    .map((word) => filled(word, file, where))
    .filter((folder) => isAbsolute(folder) || isAbsolute(base))
    .map((folder) => resolve(base, folder))
    .filter((folder) => !hasVariable(folder) && !isInside(realFolder(where.userHome), realFolder(folder)))
}
