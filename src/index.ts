import type { Guard } from './guard/api.ts'
import type { GuardOptions } from './guard/guard.ts'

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
export { scanValue } from './scan/value.ts'
export type { GuardOptions }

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
