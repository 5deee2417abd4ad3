import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { defineConfig } from 'tsdown'

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => file.replaceAll('\\', '/'))

/** Source files that match `pattern`, each built under its own base name. */
const entries = (pattern: RegExp, prefix = '') =>
  Object.fromEntries(
    sources.filter((file) => pattern.test(file)).map((file) => [prefix + basename(file, '.ts'), `src/${file}`]),
  )

const common = { platform: 'node', target: 'node20.19', logLevel: 'warn' } as const

export default defineConfig([
  {
    ...common,
    // Commands and workers are entries of their own, so that each start loads only what it runs.
    entry: {
      index: 'src/index.ts',
      main: 'src/cli/main.ts',
      ...entries(/^cli\/commands\/[\w-]+\.ts$/, 'command-'),
      ...entries(/\.(worker|entry)\.ts$/),
    },
    // The PDF worker bundles pdf.js, which reads Chinese, Japanese and Korean text through these maps.
    copy: [
      { from: 'node_modules/pdfjs-dist/cmaps', to: 'dist' },
      { from: 'node_modules/pdfjs-dist/LICENSE', to: 'dist', rename: 'pdfjs.LICENSE' },
    ],
    fixedExtension: false,
    dts: process.env.GLOVEBOX_BUILD_TYPES === '0' ? false : { entry: ['src/index.ts', 'src/**/*.entry.ts'] },
    deps: { alwaysBundle: [/^zod/], onlyBundle: false },
  },
  // CommonJS starts several milliseconds sooner than ESM, which a hook pays on every tool call.
  {
    ...common,
    entry: { glovebox: 'src/cli/bin.ts' },
    format: 'cjs',
    dts: false,
    clean: false,
    checks: { legacyCjs: false },
  },
])
