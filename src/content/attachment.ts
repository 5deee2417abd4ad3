import { GloveboxError } from '../errors.ts'
import { parseType, typeOfName } from './format.ts'
import type { ReadContext, Reading } from './reading.ts'

export interface Attachment {
  name: string
  content: string | Uint8Array
  type?: string | undefined
}

const TEXT_NAME = /\.(txt|text|csv|tsv|log|xml|ya?ml|ics|vcf)$/i

/** Senders label most files `application/octet-stream`, and a person opens them by their name. */
const typeOf = ({ name, type }: Attachment): string | undefined =>
  type && parseType(type).format ? type : (typeOfName(name) ?? (TEXT_NAME.test(name) ? 'text/plain' : undefined))

async function tryToRead(attachment: Attachment, { readPart }: ReadContext): Promise<Reading | undefined> {
  const type = typeOf(attachment)
  try {
    const part = type === undefined ? undefined : await readPart(attachment.content, type)
    return part?.unread.length && part.visible === '' && part.hidden.every(({ use }) => use !== 'unusual')
      ? undefined
      : part
  } catch (error) {
    if (error instanceof GloveboxError) return undefined
    throw error
  }
}

/**
 * Reads an attached file through the reader for its type, and gives a line that names it. One that cannot be read, or
 * whose turn comes after the deadline, is withheld. Nothing of it reaches the model, so the report is not degraded.
 */
export async function readAttachment(attachment: Attachment, context: ReadContext, deadline: number) {
  const part = performance.now() < deadline ? await tryToRead(attachment, context) : undefined
  const facts = [attachment.type?.split(';', 1)[0], `${Buffer.byteLength(attachment.content)} bytes`].filter(Boolean)
  const name = attachment.name.replace(/\s+/g, ' ') || 'unnamed'
  return {
    part,
    label: `[Attachment${part ? '' : ' withheld, since it cannot be read'}: ${name} (${facts.join(', ')})]`,
  }
}
