import { GloveboxError } from '../errors.ts'

/** A failure in words that the model may read. Only our own messages are known to hold no outside text. */
export const explained = (error: unknown): string =>
  error instanceof GloveboxError ? error.message : 'The guard itself failed; its log has the cause.'
