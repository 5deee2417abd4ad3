import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'

const names = (...lines: string[]): string[] => lines.join(' ').split(' ')

/** Programs that live in the home folder. No row may hold a tool's credentials: `.cargo/bin`, never `.cargo`. */
const PROGRAMS = names(
  '.nvm .fnm .volta .nodenv .bun/bin .deno/bin .pyenv .rbenv .rvm .rustup .cargo/bin .sdkman/candidates .asdf',
  '.local/share/fnm .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx',
  '.cache/ms-playwright .cache/puppeteer .cache/Cypress .cache/node/corepack .cache/pypoetry/virtualenvs',
  '.local/share/virtualenvs .local/share/gem .gem/ruby .tool-versions .config/git/ignore .gitignore_global',
  '.local/share/pypoetry/venv .local/share/pypoetry/python',
)

/** Downloaded packages, which a build reads and its tool wants to lock or add to. */
const STORES = names(
  '.npm/_cacache .npm/_npx .local/share/pnpm .cache/pnpm .cache/yarn .yarn/berry/cache .bun/install/cache .cache/deno',
  '.cargo/registry .cargo/git go/pkg .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .nuget/packages',
  '.cache/composer',
)

/** What only saves time. A tool fails if it cannot write here, so without a throwaway layer these start empty. */
const CACHES = names('.cache/go-build .cache/pip .cache/uv .cache/ccache .cache/node-gyp .cache/pre-commit')

/** Each names a folder of programs, or of packages to install from. */
const PROGRAM_VARIABLES = names(
  'JAVA_HOME GOROOT VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT RUSTUP_HOME NVM_DIR',
  'PIP_FIND_LINKS BUNDLE_CACHE_PATH',
)
const STORE_VARIABLES = { npm_config_cache: ['_cacache'], CARGO_HOME: ['registry', 'git'], GOMODCACHE: ['.'] }

/** What a confined command may see beyond the system's folders and the workspace. All exist. */
export interface Toolchains {
  programs: string[]
  stores: string[]
  caches: string[]
}

/** A `bin` folder's programs load their code from beside it. Its parent is no candidate: think of `~/.docker/bin`. */
const withLibraries = (folder: string): string[] =>
  basename(folder) === 'bin'
    ? [folder, ...['lib', 'libexec', 'include', 'pyvenv.cfg'].map((name) => join(dirname(folder), name))]
    : [folder]

export function findToolchains(env: NodeJS.ProcessEnv): Toolchains {
  const userHome = homedir()
  const inHome = (rows: string[]) => rows.map((row) => join(userHome, row))
  const tooWide = [userHome, '/tmp', '/run', '/var/tmp'].map(realOrSame)
  const usable = (paths: string[]) =>
    [...new Set(paths)]
      .filter((path) => isAbsolute(path) && existsSync(path))
      .filter((path) => !tooWide.some((folder) => isInside(folder, realOrSame(path))))
  return {
    programs: usable([
      ...inHome(PROGRAMS),
      ...PROGRAM_VARIABLES.flatMap((name) => env[name] ?? []),
      ...(env.PATH ?? '').split(delimiter).flatMap(withLibraries),
    ]),
    stores: usable([
      ...inHome(STORES),
      ...Object.entries(STORE_VARIABLES).flatMap(([name, parts]) => {
        const folder = env[name]
        return folder ? parts.map((part) => join(folder, part)) : []
      }),
    ]),
    caches: usable(inHome(CACHES)),
  }
}
