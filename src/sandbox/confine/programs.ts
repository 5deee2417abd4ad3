import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'

/** The PATH without what confined code can write to, such as `node_modules/.bin` or an active `.venv`. */
export const trustedPath = (workspace: readonly string[]): string[] =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .filter((folder) => !workspace.some((root) => isInside(folder, root) || isInside(realOrSame(folder), root)))

/** A program that may run outside the sandbox. */
export const findProgram = (name: string, workspace: readonly string[]): string | undefined =>
  trustedPath(workspace)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file))
