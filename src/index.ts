import type { Guard } from './guard/api.ts'
import type { GuardOptions } from './guard/guard.ts'
import { plain } from './guard/plain.ts'
import { scanValue as scanJson } from './scan/value.ts'

export type { Config } from './config/schema.ts'
export type { Detection, Detector, Finding, Origin, Question, Scores } from './detect/detector.ts'
export type { Label } from './effects/labels/schema.ts'
export { type ErrorCode, GloveboxError } from './errors.ts'
export { type FetchOptions, type FetchReport, safeFetch } from './fetch/fetch.ts'
export type * from './guard/api.ts'
export type { Limits } from './limits.ts'
export type { Report, ScanOptions, ScanReason, Trust } from './scan/report.ts'
export { scan } from './scan/scan.ts'
export { systemPrompt } from './scan/system-prompt.ts'
export type { GuardOptions }

/** Scans a tool's result: text, bytes or any data. `value` has its shape, with hidden text and markers taken out. */
export const scanValue: typeof scanJson = async (value, options) => scanJson(plain(value, 'value'), options)

/**
 * Embeds the guard in this process. Unless told otherwise, a session's workspace is the current folder.
 * A program that only scans never loads the policy or the store.
 *
 * @example
 * const guard = await createGuard()
 * const session = guard.session('conversation-1')
 * await session.hear(userText)
 * const decision = await session.decide({ tool, args })
 */
export const createGuard = async (options?: GuardOptions): Promise<Guard> =>
  (await import('./guard/checked.ts')).openCheckedGuard(options)
