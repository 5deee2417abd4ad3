import { homedir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'yaml'
import { parsedIfJson, recordOf } from '../../../json.ts'
import type { Plan, Recipe, Stage } from './stage.ts'

/** A project can supply its own copy of Yarn, and a git dependency's scripts are run whatever Yarn is told. */
const NO_CODE = { YARN_IGNORE_PATH: '1', GIT_ALLOW_PROTOCOL: 'none' }

function classic(stage: Stage): Plan {
  stage.copy('package.json', 'yarn.lock', '.npmrc')
  // Its other lines can add any option to the command.
  stage.write(
    '.yarnrc',
    stage
      .read('.yarnrc')
      ?.match(/^"?(?:@[\w.-]+:)?registry"? .*/gm)
      ?.join('\n') ?? '',
  )
  const settings = { YARN_CACHE_FOLDER: join(homedir(), '.cache/yarn'), YARN_DISABLE_SELF_UPDATE_CHECK: 'true' }
  return {
    steps: [['yarn', 'install', '--frozen-lockfile', '--ignore-scripts', '--ignore-engines', '--non-interactive']],
    env: { ...settings, ...NO_CODE },
    confinedEnv: settings,
  }
}

const SETTING = /^(?:npm\w+|unsafeHttpWhitelist|compressionLevel|supportedArchitectures)$/
const FROM_A_REGISTRY = /^((?:@[\w.~-]+\/)?[\w.~-]+)@(npm:[\w.+-]+)(?:::|$)/

/** The locked packages, in as many lists as there are versions of one. Those for one platform come with their parents. */
function dependencyLists(lock: string): Map<string, string>[] {
  const lists: Map<string, string>[] = []
  for (const { resolution, conditions } of Object.values(recordOf(parse(lock))).map(recordOf)) {
    const [, name, version] = FROM_A_REGISTRY.exec(String(resolution)) ?? []
    if (!name || !version || conditions) continue
    if (lists.every((list) => list.has(name))) lists.push(new Map())
    lists.find((list) => !list.has(name))?.set(name, version)
  }
  return lists
}

/** Where the `yarn` on the PATH is the classic one, it would hand over to the project's copy. */
const MODERN = 'case $(yarn --version 2>&1) in [2-9].*) exec yarn "$@" ;; *) exec corepack yarn "$@" ;; esac'

/** A manifest can name a program to run (`exec:`), and the settings can name plugins, so both are made afresh. */
function modern(stage: Stage, lock: string): Plan {
  const { packageManager: given } = recordOf(parsedIfJson(stage.read('package.json')))
  const packageManager = /^yarn@\d[\w.+-]*$/.exec(String(given))?.[0]
  stage.write('package.json', JSON.stringify({ packageManager, workspaces: ['lists/*'] }))
  stage.write('yarn.lock', lock)
  for (const [at, list] of dependencyLists(lock).entries()) {
    stage.write(`lists/${at}/package.json`, JSON.stringify({ dependencies: Object.fromEntries(list) }))
  }
  const kept = Object.entries(recordOf(parse(stage.read('.yarnrc.yml') ?? ''))).filter(([name]) => SETTING.test(name))
  // Yarn fetches from GitHub without git.
  const networkSettings = { 'github.com': { enableNetwork: false } }
  stage.write('.yarnrc.yml', JSON.stringify({ ...Object.fromEntries(kept), networkSettings }))
  const settings = { YARN_GLOBAL_FOLDER: join(homedir(), '.yarn/berry') }
  return {
    steps: [['sh', '-c', MODERN, 'yarn', 'install', '--mode=skip-build']],
    env: { ...settings, ...NO_CODE, YARN_ENABLE_SCRIPTS: '0', YARN_ENABLE_IMMUTABLE_INSTALLS: '0' },
    confinedEnv: settings,
  }
}

export const yarn: Recipe = (stage) => {
  const lock = stage.read('yarn.lock') ?? ''
  return /^__metadata:/m.test(lock) ? modern(stage, lock) : classic(stage)
}
