// Compiles tools/src, which is AssemblyScript, to modules in dist/. An unchanged source is not compiled twice.
import { createHash } from 'node:crypto'
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
const sources = readdirSync(join(root, 'tools/src')).map((name) => `tools/src/${name}`)

const hash = createHash('sha256')
const compiler = 'node_modules/assemblyscript/package.json'
for (const file of [compiler, 'tools/build.mjs', ...sources]) hash.update(readFileSync(join(root, file)))
const version = hash.digest('hex').slice(0, 16)

/** Each module's own options. Starting with the memory that a small call needs saves it the growing. */
const MODULES = {
  echo: ['--runtime', 'stub', '--initialMemory', '1'],
  'file-tools': ['--use', 'abort=tools/src/system/abort', '--initialMemory', '2'],
}

mkdirSync(join(root, 'dist'), { recursive: true })
for (const [name, own] of Object.entries(MODULES)) {
  const cached = join(root, '.cache', `${name}-${version}.wasm`)
  if (!existsSync(cached)) {
    const { main } = await import('assemblyscript/asc')
    const draft = `${cached}.${process.pid}.wasm`
    const options = ['--baseDir', root, '--outFile', draft, '--optimizeLevel', '2', '--exportStart', '_start', ...own]
    const { error, stderr } = await main([`tools/src/${name}.ts`, ...options])
    if (error) throw new Error(`${name} does not compile.\n${stderr}`)
    renameSync(draft, cached)
  }
  copyFileSync(cached, join(root, `dist/${name}.wasm`))
}
