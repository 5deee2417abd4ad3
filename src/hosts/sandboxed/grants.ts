// Which folders a sandboxed program gets: those that a person named, those of a token, or what both allow.

import { realpathSync, statSync } from 'node:fs'
import { normalize } from 'node:path'
import { GloveboxError, messageOf } from '../../errors.ts'
import type { Permit } from '../../guard/api.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { isUnder } from '../../tokens/allowance.ts'

/** A folder that a person named. Links in its path are followed here, once, and never again. */
export function grantOf(folder: string, writable: boolean, name = folder): Grant {
  try {
    const path = realpathSync.native(folder)
    if (!statSync(path).isDirectory()) throw new Error('It is a file. Grant the folder that holds it.')
    return { path, writable, name: normalize(name).replace(/(?<=.)\/$/, '') }
  } catch (cause) {
    throw new GloveboxError('ERR_USAGE', `${folder} is not a folder.`, { cause, hint: messageOf(cause) })
  }
}

/** Nothing, if there is no token or it does not restrict files. */
export const grantsOfPermit = (permit: Permit | undefined): Grant[] | undefined =>
  permit?.read?.map((path) => ({ path, writable: isUnder(path, permit.write) }))

export const permits = (permit: Permit | undefined, { path, writable }: Grant): boolean =>
  !permit?.read || isUnder(path, writable ? permit.write : permit.read)
