import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { basename, relative, resolve } from 'node:path'
import { isInside } from '../../effects/path-match.ts'
import { hasSecret } from '../../effects/secrets.ts'
import { realOrSame, textIn } from '../../files.ts'
import { findProgram } from './programs.ts'
import { placesOf } from './toolchains.ts'

type Dotfile = [name: string, text: string]

const GIT_SETTING = new RegExp(
  `^(?:${[
    'user\\.(?:name|email)|(?:commit|tag)\\.gpgsign|core\\.(?:autocrlf|eol|quotepath)|safe\\.directory|init\\.defaultbranch',
    'pull\\.\\w+|rebase\\.\\w+|merge\\.(?:ff|conflictstyle)|diff\\.(?:algorithm|renames)',
    // Without its filter, `git add` would put a large file itself into the history.
    'filter\\.lfs\\.\\w+',
  ].join('|')})$`,
)

/** Git's own files, by the setting that moves each. Without them `git add -A` would commit what the user ignores. */
const GIT_FILES = { 'core.excludesfile': '.config/git/ignore', 'core.attributesfile': '.config/git/attributes' }

/** The lines of each file that a build needs and that cannot hold a credential. */
const KEPT_LINES: Record<string, RegExp> = {
  '.npmrc':
    /^\s*(?:ignore-scripts|legacy-peer-deps|save-exact|engine-strict|fund|audit|(?:@[\w.-]+:)?registry)\s*=[^@?]*$/,
  '.config/uv/uv.toml': /^\s*(?:\[\[index\]\]\s*|(?:name|url|default|explicit|(?:extra-)?index-url)\s*=[^@?]*)$/,
  '.config/go/env': /^(?:GO(?:FLAGS|EXPERIMENT|TOOLCHAIN|PRIVATE|NOSUMDB|OS|ARCH)|CGO_\w+|CC|CXX)=/,
  '.cargo/config.toml':
    /^\s*(?:\[[^\]]*\]\s*|(?:replace-with|registry|index|protocol|linker|jobs)\s*=[^@?]*|rustflags\s*=.*["\]]\s*)$/,
  '.tool-versions': /^[\w-]+(?: +[\w.:+-]+)+\s*(?:#.*)?$/,
}

/** Git finds its own files and includes, so that a commit gets the identity that the user set for this folder. */
function gitSettings(workspace: readonly string[]): [key: string, value: string][] {
  const git = findProgram('git', workspace)
  const listing = git && spawnSync(git, ['config', '--list', '--show-scope', '-z'], { cwd: workspace[0] }).stdout
  return [...String(listing ?? '').matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)]
    .filter(([, scope]) => scope === 'global')
    .map(([, , key = '', value = 'true']) => [key, value])
}

/** An alias for a shell command can hold anything. */
const isHarmless = ([key, value]: [string, string]): boolean =>
  GIT_SETTING.test(key) || (/^alias\.[\w-]+$/.test(key) && !/^!|:\/\//.test(value) && !hasSecret(value))

function gitDotfiles(workspace: readonly string[]): Dotfile[] {
  const settings = gitSettings(workspace)
  const files = Object.entries(GIT_FILES).flatMap(([key, name]) => {
    const named = settings.findLast(([other]) => other === key)?.[1].replace(/^~\//, '')
    const file = realOrSame(resolve(homedir(), named ?? placesOf(name, process.env).at(-1) ?? name))
    // Where the workspace holds the user's dotfiles, confined code can point the setting or a link at any file.
    const text = /ignore|exclude|attributes/i.test(basename(file)) && textIn(file)
    return text ? [{ key, name, text }] : []
  })
  const pointers = files.map(({ key, name }) => [key, `~/${name}`])
  const config = [...settings.filter(isHarmless), ...pointers].map(([key = '', value]) => {
    const [section, ...rest] = key.split('.')
    const name = rest.pop()
    return `[${[section, ...rest.map((part) => `"${part}"`)].join(' ')}]\n\t${name} = ${JSON.stringify(value)}\n`
  })
  return [['.gitconfig', config.join('')], ...files.map(({ name, text }): Dotfile => [name, text])]
}

/** Copies of the user's tool settings with all credentials left out, by their names in the home folder. */
export function safeDotfiles(workspace: readonly string[]): Dotfile[] {
  const filtered = Object.entries(KEPT_LINES).flatMap(([name, kept]) =>
    [...new Set(placesOf(name, process.env))]
      .filter((file) => isInside(file, homedir()))
      .map((file): Dotfile => {
        const lines = (textIn(file) ?? '').split(/\r?\n/)
        return [relative(homedir(), file), lines.filter((line) => kept.test(line)).join('\n')]
      }),
  )
  return [...gitDotfiles(workspace), ...filtered].filter(([, text]) => text !== '')
}
