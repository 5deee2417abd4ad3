import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'

export const GLOVEBOX = [process.execPath, packageFile('dist/glovebox.cjs')] as const

/** The demo's own home, and never a server that the user has running. */
export const environmentOf = (home: string): NodeJS.ProcessEnv => ({
  ...process.env,
  GLOVEBOX_HOME: home,
  GLOVEBOX_SOCKET: undefined,
})

export const quoted = (text: string): string[] => ['', ...text.split('\n').map((line) => `    │ ${line}`.trimEnd()), '']

export function check(holds: unknown, what: string): void {
  if (!holds) throw new GloveboxError('ERR_INTERNAL', `The demo failed: ${what}.`)
}
