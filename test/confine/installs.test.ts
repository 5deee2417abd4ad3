import { execFile } from 'node:child_process'
import { existsSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, onTestFinished, test } from 'vitest'
import { lockedByPoetry, wantedBy } from '../../src/sandbox/confine/installs/requirements.ts'
import { Stage } from '../../src/sandbox/confine/installs/stage.ts'
import { glovebox } from '../support/cli.ts'
import { missing, onPath } from '../support/needs.ts'
import { tempDir } from '../support/temp.ts'
import { gemServer, npmRegistry, pythonIndex } from './registries.ts'
import { noBubblewrap, stopKeepers } from './support.ts'

type Files = NonNullable<Parameters<typeof tempDir>[0]>

const TOOLS = process.env.GLOVEBOX_TEST_INSTALLERS ?? '/var/tmp/glovebox-ci/installers'
const isThere = existsSync(join(TOOLS, 'berry')) && onPath('bundle')

interface Project {
  tools?: string
  files: Files
  homeFiles?: Files
  /** Makes the lockfile, unconfined. What else that leaves is removed. */
  lock?: string
  /** The project's own code, written afterwards. It leaves `~/ran`, which lasts only if it runs unconfined. */
  traps?: Record<string, string>
}

/** Runs `script` confined, in a project that has a lockfile and a home that has no cache. */
async function installs(script: string, { tools = 'python', files, homeFiles, lock, traps = {} }: Project) {
  const [cwd, home] = [tempDir(files), tempDir(homeFiles)]
  const python = dirname(realpathSync(join(TOOLS, 'python/bin/python')))
  const PATH = [join(TOOLS, tools, 'bin'), dirname(process.execPath), '/usr/bin', '/bin', python].join(':')
  if (lock) await promisify(execFile)('sh', ['-c', lock], { cwd, env: { PATH, HOME: tempDir(homeFiles) } })
  for (const name of ['node_modules', '.venv', '.yarn', '.pnp.cjs'])
    rmSync(join(cwd, name), { recursive: true, force: true })
  for (const [name, text] of Object.entries(traps)) writeFileSync(join(cwd, name), text, { flag: 'a' })

  onTestFinished(() => stopKeepers(join(home, '.glovebox')))
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]))
  const env = { ...unset, PATH, HOME: home, PYTHONPATH: cwd, RUBYLIB: cwd }
  const { stdout, stderr, code } = await glovebox(['confine', '--', 'bash', '-c', script], { cwd, env })
  expect(code, stdout + stderr).toBe(0)
  expect(stdout).toContain('cents is installed')
  expect(existsSync(join(home, 'ran'))).toBe(false)
  expect(readdirSync(join(home, '.glovebox/confine')).filter((name) => name.startsWith('download'))).toEqual([])
}

const isSkipped =
  (await noBubblewrap()) || missing(isThere, 'uv, Poetry, Bundler and Yarn', 'see .ci/setup/installers.sh')

describe.skipIf(isSkipped)('a confined install gets its packages, and runs no code unconfined', () => {
  const PROJECT = '[project]\nname = "shop"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = ["cents"]\n'
  const BUILD = '[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n'
  const traps = { 'sitecustomize.py': 'import os; open(os.path.expanduser("~/ran"), "w")' }

  async function homeFiles() {
    const url = `${await pythonIndex()}/simple`
    return {
      '.config/pip/pip.conf': `[global]\nindex-url = ${url}\n`,
      '.config/uv/uv.toml': `[[index]]\nurl = "${url}"\ndefault = true\n`,
    }
  }

  test('pip, into an environment that the same command makes', async () => {
    const files = {
      'requirements.txt': '\ufeff-r more/base.txt  # Shared.\r\n-e .\r\n',
      'more/base.txt': 'cents==1.0 \\\n  ; python_version >= "3"\n',
      'pyproject.toml': PROJECT + BUILD,
    }
    const script =
      'python3 -m venv .venv && source .venv/bin/activate && pip install -r requirements.txt && python -m cents'
    await installs(script, { files, traps, homeFiles: await homeFiles() })
  })

  test.each(['uv sync && uv run python -m cents', 'uv venv && uv pip install -e . && .venv/bin/python -m cents'])(
    '%s',
    async (script) => {
      const files = { 'pyproject.toml': PROJECT + BUILD }
      await installs(script, { files, traps, lock: 'uv lock', homeFiles: await homeFiles() })
    },
  )

  test('Poetry, of the groups that it is asked for', async () => {
    const source = `[[tool.poetry.source]]\nname = "own"\nurl = "${await pythonIndex()}/simple"\n`
    const extra = '[project.optional-dependencies]\nmore = ["digits"]\n'
    const group = '[tool.poetry.group.dev.dependencies]\nbackend = "*"\n'
    const files = { 'pyproject.toml': PROJECT + extra + source + group, 'shop/__init__.py': '' }
    const script = 'poetry install -E more --without dev && ! .venv/bin/python -m backend && poetry run python -m cents'
    await installs(script, { files, traps, lock: 'poetry lock' })
  })

  test('Bundler', async () => {
    await installs('bundle install && bundle exec ruby -e \'require "cents"\'', {
      ...{ files: { Gemfile: `source "${await gemServer()}"\ngem "cents"\n` }, lock: 'bundle lock' },
      traps: { Gemfile: 'File.write(File.expand_path("~/ran"), "")\n' },
    })
  })

  const manifest = { name: 'shop', dependencies: { cents: '1.0.0' }, dependenciesMeta: { cents: { built: true } } }
  const LEAVES = 'require("fs").writeFileSync(process.env.HOME + "/ran", "")\n'

  test('Yarn 1', async () => {
    await installs('yarn --frozen-lockfile && node -r cents -e 0', {
      ...{ tools: 'classic', lock: 'yarn --ignore-scripts' },
      files: {
        'package.json': manifest,
        '.yarnrc': `registry "${await npmRegistry()}"\ndisable-self-update-check true\n`,
      },
      traps: { '.yarnrc': '--install.ignore-scripts false\n' },
    })
  })

  test('Yarn 4', async () => {
    const settings = `npmRegistryServer: "${await npmRegistry()}"\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`
    await installs('yarn install --immutable && yarn node -r cents -e 0', {
      ...{
        tools: 'berry',
        lock: 'yarn --mode=skip-build',
        files: { 'package.json': manifest, '.yarnrc.yml': settings },
      },
      traps: {
        '.yarnrc.yml': 'plugins: [./plugin.cjs]\n',
        'plugin.cjs': `${LEAVES}module.exports = { name: 'own', factory: () => ({}) }`,
      },
    })
  })
})

describe('what pip is asked to download', () => {
  function wanted(files: Files, since = Date.now() + 60_000) {
    const project = tempDir(files)
    const stage = new Stage({ inputs: [join(project, 'a.txt')], download: [] }, since, tempDir(), '')
    return wantedBy(stage, ['-r=a.txt'])
  }

  test.each([
    'requests',
    'Django>=4.2,<5',
    'uvicorn[standard] (==0.30.*)',
    "tomli==2.0.1 ; python_full_version < '3.11' and sys_platform != 'win32'",
    'zope.interface==7.0 --hash=sha256:ab12 --hash sha256:cd34',
  ])('keeps %s', (line) => expect(wanted({ 'a.txt': line }).packages).toEqual([line]))

  test.each([
    './tools',
    '/home/user/project',
    'tools/inner',
    'source.tar.gz',
    'name @ file:///home/user/project',
    'name@git+https://example.com/a.git',
    '-e git+https://example.com/a.git',
    '--no-binary :all:',
    'name --no-binary :all:',
    'name ; os_name == "posix" --config-settings a=b',
    '--find-links /home/user/project',
  ])('leaves out %s, for which pip could run a build', (line) => {
    expect(Object.values(wanted({ 'a.txt': line })).flat()).toEqual([])
  })

  test('follows includes and constraints, each once, and none that has changed', () => {
    const files = { 'a.txt': '-r b/c.txt\n--constraint d.txt', 'b/c.txt': '-r ../a.txt\nrich', 'd.txt': 'rich<14' }
    expect(wanted(files)).toMatchObject({ packages: ['rich'], constraints: ['rich<14'] })
    expect(() => wanted(files, 0)).toThrow('has changed')
  })

  test("takes from Poetry's lockfile what has a wheel for this system", () => {
    const entry = (name: string, file: string, more = '') =>
      `[[package]]\nname = "${name}"\nversion = "1"\nfiles = [{ file = "${name}-1${file}", hash = "sha256:ab" }]\n${more}\n`
    const lock = [
      entry('old', '-py3-none-any.whl', `markers = { main = "python_version < '3.11'", dev = "os_name == 'nt'" }`),
      entry('windows', '-cp311-cp311-win_amd64.whl'),
      entry('source', '.tar.gz'),
      entry('cloned', '-py3-none-any.whl', 'source = { type = "git", url = "https://example.com/a.git" }'),
    ]
    expect([...lockedByPoetry(lock.join(''))]).toEqual([
      ['', ["old==1; (python_version < '3.11') or (os_name == 'nt') --hash=sha256:ab"]],
    ])
  })
})
