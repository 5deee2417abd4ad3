// Compiles tools/src, which is AssemblyScript, to dist/tools.wasm. An unchanged source is not compiled twice.
import { createHash } from 'node:crypto'
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
const sources = readdirSync(join(root, 'tools/src')).map((name) => `tools/src/${name}`)

const hash = createHash('sha256')
const compiler = 'node_modules/assemblyscript/package.json'
for (const file of [compiler, 'tools/build.mjs', ...sources]) hash.update(readFileSync(join(root, file)))
const cached = join(root, '.cache', `tools-${hash.digest('hex').slice(0, 16)}.wasm`)

if (!existsSync(cached)) {
  const { main } = await import('assemblyscript/asc')
  const draft = `${cached}.${process.pid}.wasm`
  const options = ['--optimizeLevel', '2', '--exportStart', '_start', '--use', 'abort=tools/src/system/abort']
  const { error, stderr } = await main(['tools/src/main.ts', '--baseDir', root, '--outFile', draft, ...options])
  if (error) throw new Error(`The tools do not compile.\n${stderr}`)
  renameSync(draft, cached)
}
mkdirSync(join(root, 'dist'), { recursive: true })
copyFileSync(cached, join(root, 'dist/tools.wasm'))
