import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { defineConfig, type UserConfig } from 'tsdown'

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => file.replaceAll('\\', '/'))

/** Source files that match `pattern`, each built under its own base name. */
const entries = (pattern: RegExp, prefix = '') =>
  Object.fromEntries(
    sources.filter((file) => pattern.test(file)).map((file) => [prefix + basename(file, '.ts'), `src/${file}`]),
  )

/** Built in, each with its licence: pdf.js to run on Node 20, the others to start sooner. */
const BUNDLED = ['commander', 'pdfjs-dist', 'safe-stable-stringify', 'tlds', 'unbash', 'zod']

/** Loading a file costs more than parsing it, so what a cold `glovebox scan` needs comes in two. */
const groups = [
  {
    name: 'base',
    test: /src.(errors|printable|install|home|json|limits|usage|time|turns|extended|any-of|ascii-json|config.load)\.ts/,
    priority: 2,
  },
  {
    name: 'scan',
    // A declaration that joined this chunk would be left out of the package's types.
    test: /src.(scan.|cli.scan.(path|file|print)\.ts|content.(text.|(absorb|decode|format|guess|json|marker-names|readers|skeleton)\.ts))(?!.*\.d\.ts)/,
  },
  // What every operator's command needs.
  { name: 'store', test: /src.(ed25519|sodium|store.(chain|database|migrations|open|private-home|secret))\.ts/ },
]

const licenceOf = (name: string, to: string) => ({
  from: `node_modules/${name}/LICENSE`,
  to,
  rename: `${basename(name)}.LICENSE`,
})

export const common: UserConfig = { platform: 'node', target: 'node20.19', logLevel: 'warn' }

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
    copy: [
      // pdf.js reads Chinese, Japanese and Korean text through these maps.
      { from: 'node_modules/pdfjs-dist/cmaps', to: 'dist' },
      // The file tools hold AssemblyScript's runtime.
      ...[...BUNDLED, 'assemblyscript'].map((name) => licenceOf(name, 'dist')),
    ],
    fixedExtension: false,
    dts: process.env.GLOVEBOX_BUILD_TYPES === '0' ? false : { entry: ['src/index.ts', 'src/**/*.entry.ts'] },
    deps: {
      alwaysBundle: BUNDLED.map((name) => new RegExp(`^${name}(/|$)`)),
      onlyBundle: false,
      neverBundle: ['ai', '@openai/agents'],
    },
    outputOptions: { codeSplitting: { groups } },
    hooks: { 'build:done': () => void execFileSync(process.execPath, ['tools/build.mjs'], { stdio: 'inherit' }) },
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
  // The inbox's page, with all that it needs: it loads nothing from elsewhere.
  {
    entry: { inbox: 'web/main.tsx' },
    outDir: 'dist/inbox',
    tsconfig: 'web/tsconfig.json',
    platform: 'browser',
    target: 'es2024',
    logLevel: 'warn',
    minify: true,
    dts: false,
    clean: false,
    deps: { alwaysBundle: [/./], onlyBundle: false },
    copy: [
      'web/public/*',
      'node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2',
      ...['preact', 'diff', '@fontsource-variable/inter'].map((name) => licenceOf(name, 'dist/inbox')),
    ],
  },
])
