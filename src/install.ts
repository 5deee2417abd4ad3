import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const load = createRequire(import.meta.url)

/** The path of a file that ships in the package, such as `dist/pdf.worker.js`. */
export const packageFile = (name: string): string => join(dirname(load.resolve('glovebox/package.json')), name)

export const packageVersion = (): string => (load('glovebox/package.json') as { version: string }).version
