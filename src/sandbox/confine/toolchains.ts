import { existsSync, lstatSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'

const names = (...lines: string[]): string[] => lines.join(' ').split(' ')

/** Programs that live in the home folder. No row may hold a tool's credentials: `.cargo/bin`, never `.cargo`. */
const PROGRAMS = names(
  '.nvm .fnm .volta .nodenv .bun/bin .deno/bin .pyenv .rbenv .rvm .rustup .cargo/bin .sdkman/candidates .asdf',
  '.local/share/fnm .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx',
  '.cache/ms-playwright .cache/puppeteer .cache/Cypress .cache/node/corepack .cache/pypoetry/virtualenvs',
  '.local/share/virtualenvs .local/share/gem .gem/ruby .local/lib',
  '.local/share/pypoetry/venv .local/share/pypoetry/python',
)

/** Downloaded packages, which a build reads and its tool wants to lock or add to. */
const STORES = names(
  '.npm/_cacache .npm/_npx .local/share/pnpm .cache/pnpm .cache/yarn .yarn/berry/cache .bun/install/cache .cache/deno',
  '.cargo/registry .cargo/git go/pkg/mod go/pkg/sumdb .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .nuget/packages',
  '.cache/composer',
)

/** What only saves time. A tool fails if it cannot write here, so without a throwaway layer these start empty. */
const CACHES = names('.cache/go-build .cache/pip .cache/uv .cache/ccache .cache/node-gyp .cache/pre-commit')

/** Each names a folder of programs, or of packages to install from. */
const PROGRAM_VARIABLES = names('JAVA_HOME GOROOT VIRTUAL_ENV CONDA_PREFIX PIP_FIND_LINKS BUNDLE_CACHE_PATH')

/** The variable that moves each of these out of the home folder, with all the rows below it. */
const MOVED_BY = Object.entries({
  '.cache': 'XDG_CACHE_HOME',
  '.cache/ccache': 'CCACHE_DIR',
  '.cache/go-build': 'GOCACHE',
  '.cache/ms-playwright': 'PLAYWRIGHT_BROWSERS_PATH',
  '.cache/pip': 'PIP_CACHE_DIR',
  '.cache/uv': 'UV_CACHE_DIR',
  '.cargo': 'CARGO_HOME',
  '.config': 'XDG_CONFIG_HOME',
  '.gradle': 'GRADLE_USER_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.npm': 'npm_config_cache',
  '.nvm': 'NVM_DIR',
  '.pyenv': 'PYENV_ROOT',
  '.rustup': 'RUSTUP_HOME',
  go: 'GOPATH',
  'go/pkg/mod': 'GOMODCACHE',
})

/** What a confined command may see beyond the system's folders and the workspace. */
export interface Toolchains {
  programs: string[]
  stores: string[]
  caches: string[]
  /** Folders that a variable has moved. Like the home folder, each has to take writes and show only the above. */
  homes: string[]
}

/** Those of these folders that lie in no other of them. */
export const outermost = (paths: string[]): string[] =>
  paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)))

const foldersIn = (value = ''): string[] => value.split(delimiter).filter((folder) => isAbsolute(folder))

/** Where a name of the home folder may be: there, and then wherever a variable has moved it. */
export const placesOf = (name: string, env: NodeJS.ProcessEnv): string[] => [
  join(homedir(), name),
  ...MOVED_BY.filter(([moved]) => isInside(name, moved)).flatMap(([moved, variable]) =>
    foldersIn(env[variable]).map((folder) => resolve(folder, `.${name.slice(moved.length)}`)),
  ),
]

/** `~/bin` may be a link into a repository of dotfiles, where confined code can put a link to anywhere. */
function leadsThrough(path: string, roots: readonly string[]): boolean {
  const above = dirname(path)
  if (above === path) return false
  const here = join(realOrSame(above), basename(path))
  if (roots.some((root) => isInside(here, root)) || leadsThrough(above, roots)) return true
  const isLink = existsSync(here) && lstatSync(here).isSymbolicLink()
  return isLink && leadsThrough(resolve(dirname(here), readlinkSync(here)), roots)
}

/** A `bin` folder's programs load their code from beside it. Its parent is no candidate: think of `~/.docker/bin`. */
const withLibraries = (folder: string): string[] =>
  basename(folder) === 'bin'
    ? [folder, ...['lib', 'libexec', 'include', 'pyvenv.cfg'].map((name) => join(dirname(folder), name))]
    : [folder]

/** Nothing is reached by way of `roots`, the folders that confined code can change. */
export function findToolchains(env: NodeJS.ProcessEnv, roots: readonly string[] = []): Toolchains {
  const placed = (rows: string[]) => rows.flatMap((row) => placesOf(row, env))
  const named = (variables: string[]) => variables.flatMap((variable) => foldersIn(env[variable]))
  const tooWide = [homedir(), '/tmp', '/run', '/var/tmp'].map(realOrSame)
  const fitting = (paths: string[]) =>
    [...new Set(paths)].filter(
      (path) => !tooWide.some((folder) => isInside(folder, realOrSame(path))) && !leadsThrough(path, roots),
    )
  const usable = (paths: string[]) => fitting(paths.filter((path) => existsSync(path)))
  return {
    programs: usable([...placed(PROGRAMS), ...named(PROGRAM_VARIABLES), ...named(['PATH']).flatMap(withLibraries)]),
    stores: usable(placed(STORES)),
    caches: usable([...placed(CACHES), ...named(['CARGO_TARGET_DIR'])]),
    homes: fitting(named([...MOVED_BY.map(([, variable]) => variable), 'CARGO_TARGET_DIR'])),
  }
}
