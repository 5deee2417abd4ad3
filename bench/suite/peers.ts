// For each media type, the quickest way to get at its text. None looks for hidden text or for orders.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { onPath } from '../../test/support/needs.ts'

export interface Peer {
  name: string
  read(bytes: Buffer): unknown
}

const decode = (bytes: Buffer) => new TextDecoder().decode(bytes)

/** Loads only that type's library, since peer.entry.ts is timed from a cold start. */
export async function peerFor(type: string): Promise<Peer> {
  switch (type) {
    case 'text/html': {
      const { parse } = await import('parse5')
      return { name: "parse5's parse", read: (bytes) => parse(decode(bytes)) }
    }
    case 'message/rfc822': {
      const { default: PostalMime } = await import('postal-mime')
      return { name: "postal-mime's parse", read: (bytes) => PostalMime.parse(bytes) }
    }
    case 'application/pdf':
      return onPath('pdftotext')
        ? {
            name: 'pdftotext',
            read: (input) => execFileSync('pdftotext', ['-q', '-', '-'], { input, maxBuffer: 2 ** 29 }),
          }
        : { name: 'SHA-256 (no pdftotext here)', read: (bytes) => createHash('sha256').update(bytes).digest() }
    case 'application/json':
      return { name: 'JSON.parse', read: (bytes) => JSON.parse(decode(bytes)) }
    default:
      return { name: 'decoding UTF-8', read: decode }
  }
}
