import type { Operator } from '../guard/api.ts'
import { closeCore, openCore } from '../guard/open-core.ts'
import { operatorOf } from '../guard/operator.ts'
import { refuseUnderSystemGuard } from '../server/system.ts'

/** Works on the store directly, so no server is needed. One that runs sees the change at its next call. */
export async function withOperator<T>(work: (operator: Operator) => Promise<T>): Promise<T> {
  refuseUnderSystemGuard()
  const core = await openCore({})
  try {
    return await work(operatorOf(core))
  } finally {
    await closeCore(core)
  }
}

/** A tool's name, with its server's if it has one. */
export const toolName = ({ tool, server }: { tool: string; server?: string | undefined }): string =>
  server === undefined ? tool : `${tool} (${server})`
