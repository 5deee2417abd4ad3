import { isRecord } from '../json.ts'
import { someLimits } from '../limits.ts'
import { aFunction, aString, kind, objectWith } from '../usage.ts'

export const aDetector = kind(
  '"bundled", "none" or an object',
  (value) => value === 'bundled' || value === 'none' || isRecord(value),
)

export const anAddress = kind('a string or a URL', (value) => typeof value === 'string' || value instanceof URL)

export const scanOptions = objectWith({
  type: aString,
  source: anAddress,
  ref: kind('a string or a number', (value) => typeof value === 'string' || typeof value === 'number'),
  origin: aString,
  detector: aDetector,
  limits: someLimits,
  precededBy: aString,
  loadStyleSheet: aFunction,
})

/** The bytes of a buffer of any kind, such as `response.arrayBuffer()` gives. */
export function bytesOf(input: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
  return input instanceof ArrayBuffer ? new Uint8Array(input) : undefined
}
