import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { textIn } from '../../../files.ts'
import { quoted } from '../../../shell-word.ts'
import { buildRequirements, lockedByPoetry, type Wanted, wantedBy } from './requirements.ts'
import type { Recipe, Stage } from './stage.ts'

// Only wheels are downloaded, and never by the project's own environment, which confined code can change.

/** Of the environment that the packages are for. No more than these two numbers is taken from it. */
function pythonVersion({ project }: Stage): string | undefined {
  const folders = [process.env.VIRTUAL_ENV ?? [], join(project, '.venv'), join(project, 'venv')].flat()
  const settings = folders.map((folder) => textIn(join(folder, 'pyvenv.cfg'))).find(Boolean)
  return /^version(?:_info)? = (3\.\d\d?)\b/m.exec(settings ?? '')?.[1]
}

/** Writes each list that is not empty as a requirements file, and gives the options that name it. */
function listsOf(stage: Stage, { packages, constraints, build, indexes }: Wanted): string[][] {
  stage.write('constraints.txt', constraints.join('\n'))
  return Object.entries({ packages, build }).flatMap(([name, lines]) => {
    stage.write(`${name}.txt`, [...indexes, ...lines].join('\n'))
    return lines.length === 0 ? [] : [['-r', `${name}.txt`, ...(lines === packages ? ['-c', 'constraints.txt'] : [])]]
  })
}

/** Each list is options for `pip download`. Not every system's Python has a pip, and a new environment always has. */
function shelved(stage: Stage, lists: string[][]): string[][] {
  const version = pythonVersion(stage)
  const download = [join(stage.folder, 'env/bin/python'), ...'-I -m pip download --only-binary=:all:'.split(' ')]
  const options = ['--no-input', `--dest=${stage.shelf}`, ...(version ? [`--python-version=${version}`] : [])]
  return [['python3', '-I', '-m', 'venv', 'env'], ...lists.map((list) => [...download, ...options, ...list])]
}

const fromShelf = ({ shelf }: Stage) => ({ PIP_NO_INDEX: '1', PIP_FIND_LINKS: shelf })

export const pip: Recipe = (stage, options) => ({
  steps: shelved(stage, listsOf(stage, wantedBy(stage, options))),
  confinedEnv: fromShelf(stage),
})

/** Makes `name==version` of each package that `poetry install --dry-run` would fetch. */
const PLANNED = String.raw`s/^ *[^ ]+ (Installing|Updating|Downgrading) ([^ ]+) \((.* -> )?([^ )]+)\)$/\2==\4/p`

/** Poetry cannot work offline. So pip installs what Poetry means to, and Poetry then finds that it is there. */
export const poetry: Recipe = (stage, options) => {
  const lists = [...lockedByPoetry(stage.read('poetry.lock'))].map(([index, lines], at) => {
    stage.write(`${at}.txt`, lines.join('\n'))
    return ['--no-deps', '--ignore-requires-python', '-r', `${at}.txt`, ...(index ? [`--index-url=${index}`] : [])]
  })
  const chosen = options.map((option) => quoted(option.replace(/^-E=/, '--extras=')))
  const planned = `poetry install --dry-run --no-ansi ${chosen.join(' ')} | sed -nE '${PLANNED}'`
  return {
    steps: shelved(stage, lists),
    // An environment in the home folder would be thrown away. Poetry uses a project's `.venv` once there is one.
    confinedEnv: { ...fromShelf(stage), POETRY_VIRTUALENVS_IN_PROJECT: 'true', POETRY_VIRTUALENVS_PATH: '/tmp/none' },
    first: `${planned} | xargs -r poetry run python -m pip install --no-deps`,
  }
}

/** A project's settings may name a mirror from which to fetch, and run, another Python. */
const uvSettings = () => ({
  UV_CACHE_DIR: join(homedir(), '.cache/uv'),
  UV_PYTHON_DOWNLOADS: 'never',
  UV_LINK_MODE: 'copy',
})

const cached = (python: string, list: string[]): string[] => [
  ...'uv pip install --no-build --link-mode=symlink --target=packages'.split(' '),
  ...[`--python=${python}`, '--reinstall', ...list],
]

export const uvPip: Recipe = (stage, options) => ({
  steps: listsOf(stage, wantedBy(stage, options)).map((list) => cached(pythonVersion(stage) ?? '3', list)),
  env: uvSettings(),
  confinedEnv: uvSettings(),
})

export const uv: Recipe = (stage, options) => {
  stage.copy('pyproject.toml', 'uv.lock', 'uv.toml')
  // The file can also name a program.
  const version = /^\d+(?:\.\d+)*$/m.exec(stage.read('.python-version') ?? '')?.[0] ?? pythonVersion(stage)
  const projects = stage.inputs.filter((path) => basename(path) === 'pyproject.toml').map((path) => stage.read(path))
  // uv builds no project that names no build system.
  const builds = new Set(
    projects.filter((it) => it?.includes('[build-system]')).map((it) => buildRequirements(it).join('\n')),
  )
  const sync = 'uv sync --frozen --no-install-local --no-build --link-mode=symlink'.split(' ')
  const chosen = options.filter((option) => option !== '--locked' && option !== '--frozen')
  return {
    steps: [
      [...sync, ...chosen, ...(version ? [`--python=${version}`] : [])],
      ...[...builds].filter(Boolean).map((lines) => cached('.venv', lines.split('\n'))),
    ],
    env: { ...uvSettings(), UV_PROJECT_ENVIRONMENT: '.venv' },
    confinedEnv: uvSettings(),
  }
}
