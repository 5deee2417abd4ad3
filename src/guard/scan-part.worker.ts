import { GloveboxError } from '../errors.ts'
import { scanPart } from './scan-part.ts'
import type { Job, Outcome } from './scan-threads.ts'

export default async function perform({ part, options }: Job): Promise<Outcome> {
  try {
    return { report: await scanPart(part, options) }
  } catch (error) {
    if (error instanceof GloveboxError) return { code: error.code, message: error.message, hint: error.hint }
    throw error
  }
}
