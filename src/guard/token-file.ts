import { readFile, rm, writeFile } from 'node:fs/promises'
import { decodeText } from '../content/decode.ts'
import type { ToolRef } from '../effects/labels/lookup.ts'
import { GloveboxError, messageOf } from '../errors.ts'
import { isRecord, parsedIfJson } from '../json.ts'
import { allowanceFor, fullName } from '../tokens/allowance.ts'
import { isChainText } from '../tokens/chain.ts'
import { isPrivateKey, pairOf } from '../tokens/keys.ts'
import { shape } from '../tokens/shape.ts'
import { leafOf, type Token } from '../tokens/token.ts'

const isToken = shape({ chain: isChainText }, { key: isPrivateKey })

function flawOf(token: unknown): string {
  if (!isRecord(token)) return 'it is not a JSON object'
  if (!isChainText(token.chain)) return 'it has no "chain"'
  return 'key' in token && !isPrivateKey(token.key) ? 'its "key" is damaged' : 'it has fields besides "chain" and "key"'
}

/** Reads a token file. Whether the token is valid is for the guard to say. */
export async function loadToken(file: string): Promise<Token> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new GloveboxError('ERR_NOT_FOUND', `${file} cannot be read.`, { cause, hint: messageOf(cause) })
  })
  // No parser's message gets out, since it could quote a private key.
  const token = parsedIfJson(decodeText(bytes))
  if (isToken(token)) return token as Token
  throw new GloveboxError('ERR_TOKEN_MALFORMED', `${file} is not a token file: ${flawOf(token)}.`, {
    hint: '`glovebox token issue` and `glovebox token derive` write one.',
  })
}

/** The same for a program that is about to make calls with it, and so needs its key. */
export async function loadHeldToken(file: string): Promise<Token> {
  const token = await loadToken(file)
  if (token.key?.x === leafOf(token).holder) return token
  throw new GloveboxError('ERR_TOKEN_MALFORMED', `${file} does not hold the private key of its token's holder.`, {
    hint: 'Add that key to the file as "key".',
  })
}

/** Writes a token file that only its owner can read. It never replaces one, which may hold a key's only copy. */
export async function saveToken(file: string, token: Token): Promise<void> {
  leafOf(token) // What is no token is refused now, and not when the file is needed.
  if (token.key) pairOf(token.key)
  const text = `${JSON.stringify({ chain: token.chain, key: token.key }, null, 2)}\n`
  await writeFile(file, text, { mode: 0o600, flag: 'wx', flush: true }).catch(async (cause: NodeJS.ErrnoException) => {
    // As on a full disk. The empty file would refuse the next try.
    if (cause.syscall === 'write' || cause.syscall === 'fsync') await rm(file, { force: true })
    const hint = cause.code === 'EEXIST' ? 'It is there already. Remove it, or give another name.' : messageOf(cause)
    throw new GloveboxError('ERR_USAGE', `${file} cannot be written.`, { cause, hint })
  })
}

/** Tells which tools a token names. Its chain only narrows, so the guard refuses every call of any other. */
export function toolsNamedBy(token: Token): (tool: ToolRef) => boolean {
  const { tools } = leafOf(token)
  return (tool) => allowanceFor(tools, fullName(tool)) !== undefined
}
