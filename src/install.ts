import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const load = createRequire(import.meta.url)

let root: string | undefined

/** The path of a file that ships in the package, such as `dist/pdf.worker.js`. */
export function packageFile(name: string): string {
  root ??= dirname(load.resolve('glovebox/package.json'))
  return join(root, name)
}

export const packageVersion = (): string => (load('glovebox/package.json') as { version: string }).version
