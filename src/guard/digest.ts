import { hash, randomBytes } from 'node:crypto'
import { stringify } from 'safe-stable-stringify'

/** The same for equal JSON, whatever the order of its keys. */
export const digestOf = (value: unknown): string => hash('sha256', stringify(value) ?? '', 'base64url')

/** An id that follows from its value, short enough to type. */
export const idOf = (value: unknown): string => Buffer.from(digestOf(value), 'base64url').toString('hex', 0, 8)

/** Short enough to type, and never starting with a dash. */
export const shortId = (): string => randomBytes(5).toString('hex')
