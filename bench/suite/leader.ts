// Packs and installs the package, then runs each part against it in a fresh process, with no loader in the way.
import { type ChildProcess, execFile, fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { Command, Option } from 'commander'
import { build } from 'tsdown'
import { packageFile } from '../../src/install.ts'
import { machine } from '../floors.ts'
import { report } from '../report.ts'
import { PARTS } from './part-list.ts'
import type { Settings } from './stage.ts'
import type { Bar } from './table.ts'

const BUILT = packageFile('.cache/suite')

const partNames = Object.keys(PARTS)
const command = new Command('npm run bench --')
  .argument('[data]', 'a folder with real documents in pages/, mail/ and pdf/ (default: generated ones only)')
  .addOption(new Option('--only <parts...>', 'run only these parts').choices(partNames))
  .option('--installed <folder>', 'time the package that is installed in this folder (default: pack this checkout)')
  .option('--quick', 'cut the large inputs to a twentieth')
  .addHelpText('after', `\nParts:\n${partNames.map((name) => `  ${name.padEnd(10)}${PARTS[name]}`).join('\n')}`)
  .parse()
const {
  only = partNames,
  installed,
  quick = false,
} = command.opts<{ only?: string[]; installed?: string; quick?: true }>()

/** npm runs a script at the top of the package, and says where it was called from. */
const given = (path: string) => realpathSync(resolve(process.env.INIT_CWD ?? '.', path))
const [data, app] = [command.args[0], installed].map((path) => path && given(path))

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gb-bench-')))

// The whole group gets the signal. A server that started on demand is outside it, and leaves when its home does.
process.on('SIGTERM', () => process.exit(1))
process.on('exit', () => {
  process.kill(-process.pid, 'SIGTERM')
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 })
})
process.stdin.on('close', () => process.exit(1)).resume()

async function install(): Promise<string> {
  console.error('Packing the package, and installing it outside the checkout…')
  const npm = (cwd: string, ...args: string[]) => promisify(execFile)('npm', args, { cwd })
  const cwd = join(folder, 'app')
  mkdirSync(cwd)
  writeFileSync(join(cwd, 'package.json'), '{}')
  await npm(packageFile('.'), 'pack', '--pack-destination', cwd)
  const tarballs = readdirSync(cwd).filter((name) => name.endsWith('.tgz'))
  await npm(cwd, 'install', '--prefer-offline', '--no-audit', ...tarballs.map((name) => `./${name}`))
  return cwd
}

const buildParts = () =>
  build({
    config: false,
    entry: ['parts/*.ts', '*.entry.ts'].map((pattern) => packageFile(`bench/suite/${pattern}`)),
    outDir: BUILT,
    deps: { skipNodeModulesBundle: true },
    dts: false,
    fixedExtension: false,
    logLevel: 'warn',
  })

/** Each part has a home, a user and a temporary folder of its own, and none of this shell's settings but the `PATH`. */
function start(name: string, settings: Settings): ChildProcess {
  const [cwd = '', HOME, TMPDIR] = ['project', 'user', 'tmp'].map((place) => {
    const path = join(folder, name, place)
    mkdirSync(path, { recursive: true })
    return path
  })
  return fork(join(BUILT, 'parts', `${name}.js`), [JSON.stringify(settings)], {
    cwd,
    env: { PATH: process.env.PATH, HOME, TMPDIR, GLOVEBOX_HOME: join(folder, name, 'home') },
    execArgv: [],
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  })
}

const started = performance.now()
const settings: Settings = { app: app ?? (await install()), data, quick }
await buildParts()
console.log(await machine())
console.log(`Prose is ${data ? "taken from the data folder's pages" : 'generated'}.`)
console.log('Times are warm medians by the clock, with the default detector. Commands start cold.')

const bars: Bar[] = []
for (const name of only) {
  console.log(`\n## ${name}: ${PARTS[name]}\n`)
  const [code] = await once(
    start(name, settings).on('message', (bar: Bar) => bars.push(bar)),
    'close',
  )
  if (code !== 0) bars.push({ met: false, line: `The part "${name}" failed.` })
  rmSync(join(folder, name), { recursive: true, maxRetries: 10 })
}

console.log(`\n## Bars, after ${Math.round((performance.now() - started) / 1000)} seconds\n`)
for (const { met, line } of bars) report(met, line)
process.exit()
