// The package's public entries as users run them. Run from source, through a loader, the same code is slower.
import { pathToFileURL } from 'node:url'
import { packageFile } from '../../src/install.ts'

const built = (entry: string) => import(pathToFileURL(packageFile(`dist/${entry}.js`)).href)

export const { createGuard }: typeof import('../../src/index.ts') = await built('index')
export const { deriveToken, prove }: typeof import('../../src/guard/tokens.entry.ts') = await built('tokens.entry')
export const { connectGuard }: typeof import('../../src/server/client.entry.ts') = await built('client.entry')
export const { callSandboxed, Program, runProgram }: typeof import('../../src/hosts/sandboxed/sandbox.entry.ts') =
  await built('sandbox.entry')
