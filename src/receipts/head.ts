import { GloveboxError } from '../errors.ts'

/** A chain's latest receipt at some moment. Kept somewhere else, it shows if the chain is later cut back. */
export interface Head {
  key: string
  seq: number
  hash: string
}

const EMPTY = 'empty'
const HEAD = /^([0-9a-f]{64}):([1-9]\d{0,14}):([0-9a-f]{64})$/

/** The heads of any number of chains, as one word. */
export const formatHeads = (heads: readonly Head[]): string =>
  heads.map(({ key, seq, hash }) => `${key}:${seq}:${hash}`).join(',') || EMPTY

export function parseHeads(word: string): Head[] {
  if (word === EMPTY) return []
  return word.split(',').map((part) => {
    const [, key, seq, hash] = HEAD.exec(part) ?? []
    if (key && hash) return { key, seq: Number(seq), hash }
    throw new GloveboxError('ERR_USAGE', 'That is not a head.', { hint: '`glovebox audit head` prints one.' })
  })
}
