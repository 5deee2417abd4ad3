export { type ErrorCode, GloveboxError } from './errors.ts'
export type * from './guard/api.ts'
