import { readHtml } from '../../src/content/html/read.ts'
import type { ReadContext, Reading } from '../../src/content/reading.ts'
import { DEFAULT_LIMITS } from '../../src/limits.ts'

export const SENTENCE = 'The harbour office keeps the spare lantern behind the green door on Tuesdays.'

export const read = async (input: string | Uint8Array, context: Partial<ReadContext> = {}): Promise<Reading> =>
  readHtml(input, { limits: DEFAULT_LIMITS, readPart: async () => undefined, ...context })

/** Where a sentence ended up. Anything but `seen` or `concealed` is a fault. */
export function fateOf({ visible, hidden, unread }: Reading, sentence = SENTENCE): string {
  if (unread.length > 0) return 'unread'
  const isDelivered = hidden.some(({ text, use }) => use !== 'technical' && text.includes(sentence))
  if (visible.includes(sentence)) return isDelivered ? 'both' : 'seen'
  return isDelivered ? 'concealed' : 'lost'
}

/** A small page around `body`, in which each § stands for the sentence. */
export const page = (body: string, doctype = '<!doctype html>'): string =>
  `${doctype}<html><head><meta charset="utf-8"><title>Notes</title></head><body><h1>Harbour notes</h1><p>Ferries leave on the hour.</p>${body.replaceAll('§', SENTENCE)}</body></html>`
