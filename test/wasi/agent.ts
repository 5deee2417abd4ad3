import { join } from 'node:path'
import type { Config } from '../../src/config/schema.ts'
import type { Session, Terms } from '../../src/guard/api.ts'
import { callSandboxed, type SandboxOptions } from '../../src/hosts/sandboxed/call.ts'
import { guardWith } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

interface Setup {
  config?: Config
  home?: string
  folders?: (at: (path: string) => string) => SandboxOptions['folders']
  terms?: (at: (path: string) => string) => Terms
  wrap?: (session: Session) => Partial<Session>
}

/** An agent with the sandboxed tools, on a real guard, in a workspace that holds `files`. */
export async function agentIn(files: Parameters<typeof tempDir>[0], setup: Setup = {}) {
  const workspace = tempDir(files)
  const at = (path: string) => join(workspace, path)
  const { config = {} } = setup
  const { guard, home, operator } = await guardWith(config, setup.home && at(setup.home))
  const token = setup.terms && (await operator.tokens.issue(setup.terms(at)))
  const real = guard.session('agent', { workspace, token, withhold: true })
  const session = { ...real, ...setup.wrap?.(real) }
  const options = { home, config, cwd: workspace, folders: setup.folders?.(at) }
  const result = (tool: string, args: object) => callSandboxed(session, { tool, args }, options)
  return {
    ...{ at, home, session, result },
    /** The text, marked if it is an error. */
    call: (tool: string, args: object) =>
      result(tool, args).then(({ text, isError }) => (isError ? `! ${text}` : text)),
    taint: async () => (await session.status()).taint,
  }
}
