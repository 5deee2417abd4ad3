// The guard's inner parts, built as the package is. Run from source, through a loader, the same code is slower.
import { pathToFileURL } from 'node:url'
import { build } from 'tsdown'
import { packageFile } from '../src/install.ts'
import { common } from '../tsdown.config.ts'

const outDir = packageFile('.cache/bench')
await build({
  ...common,
  config: false,
  entry: packageFile('bench/inside.entry.ts'),
  outDir,
  dts: false,
  fixedExtension: false,
})

export const inside: typeof import('./inside.entry.ts') = await import(pathToFileURL(`${outDir}/inside.entry.js`).href)
