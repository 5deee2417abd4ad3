import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { textIn } from '../../files.ts'
import { findProgram } from './programs.ts'

const GIT_SETTING =
  /^(?:user\.(?:name|email)|(?:commit|tag)\.gpgsign|core\.(?:autocrlf|eol|quotepath|excludesfile)|safe\.directory|init\.defaultbranch|pull\.\w+|rebase\.\w+|merge\.(?:ff|conflictstyle)|diff\.(?:algorithm|renames))$/

/** The lines of each file that a build needs and that cannot hold a credential. */
const KEPT_LINES: Record<string, RegExp> = {
  '.npmrc':
    /^\s*(?:ignore-scripts|legacy-peer-deps|save-exact|engine-strict|fund|audit|(?:@[\w.-]+:)?registry)\s*=[^@?]*$/,
  '.config/uv/uv.toml': /^\s*(?:\[\[index\]\]\s*|(?:name|url|default|explicit|(?:extra-)?index-url)\s*=[^@?]*)$/,
  '.cargo/config.toml': /^\s*(?:\[[^\]]*\]\s*|(?:replace-with|registry|index|protocol|linker|jobs)\s*=[^@?]*)$/,
}

/** Git resolves its own includes, so that a commit gets the identity that the user set for this folder. */
function gitSettings(workspace: readonly string[]): string {
  const git = findProgram('git', workspace)
  if (!git) return ''
  const listing = spawnSync(git, ['config', '--global', '--includes', '--list', '-z'], {
    cwd: workspace[0],
    encoding: 'utf8',
  })
  return (listing.stdout ?? '')
    .split('\0')
    .map((entry) => entry.split('\n'))
    .filter(([key = '']) => GIT_SETTING.test(key))
    .map(([key = '', value = 'true']) => `[${key.replace('.', ']\n\t')} = ${JSON.stringify(value)}\n`)
    .join('')
}

/** Copies of the user's tool settings with all credentials left out, by their names in the home folder. */
export function safeDotfiles(workspace: readonly string[]): [name: string, text: string][] {
  const filtered = Object.entries(KEPT_LINES).map(([name, kept]): [string, string] => {
    const lines = (textIn(join(homedir(), name)) ?? '').split(/\r?\n/)
    return [name, lines.filter((line) => kept.test(line)).join('\n')]
  })
  return [['.gitconfig', gitSettings(workspace)] as [string, string], ...filtered].filter(([, text]) => text !== '')
}
