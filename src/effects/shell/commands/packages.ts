import type { Call, Family, Handler } from '../call.ts'
import { hostsIn } from '../hosts.ts'
import { parseOptions } from '../options.ts'
import { type Action, perform, type Row, verbs } from '../verbs.ts'
import { adds, type Installer, installs, installsRequirements } from './installs.ts'
import { runsFrom } from './wrappers.ts'

/** Runs a tool from the project's packages, as `npx` does. Without the network it cannot fetch one that is missing. */
function launch(call: Call, args: readonly string[]): void {
  const options = parseOptions('* + -pcw= --package= --call= --from= --with= --python= --workspace= --filter=', args)
  const sources = [...options.operands.slice(0, 1), ...options.given.map(({ value }) => value)]
  if (hostsIn(sources).length > 0 || sources.some((it) => /^(?:github|gitlab|gist):/.test(it)))
    call.send(hostsIn(sources))
  call.unproven()
  for (const code of options.values('-c', '--call')) call.script(code)
  call.exec(options.operands)
}

const launchesAfter =
  (...names: string[]): Action =>
  (call) =>
    launch(call, call.args.slice(call.args.findIndex((arg) => names.includes(arg)) + 1))

const launches: Row = [launchesAfter('exec', 'x', 'dlx'), 'exec|x|dlx']

const removes: Action = (call, names, options) => {
  if (names.some((name) => /^glovebox(?:@|$)/.test(name))) call.act('guard', "changing the guard's program")
  perform(call, options.has('-g', '--global') ? 'destroy' : 'runner')
}

/** Asks the registry about a package. With any other address in it, the question goes there instead. */
const asksRegistry: Action = (call, rest, options) => {
  const plain = rest.every((word) => /^(?:@[\w.-]+\/)?[\w.@^~-]+$/.test(word))
  perform(call, plain && !options.unlisted ? 'search' : 'send')
}

const npmInstall: Installer = {
  members: true,
  inputs: 'package.json package-lock.json npm-shrinkwrap.json .npmrc',
  options: `--no-audit --no-fund --silent --quiet --ignore-scripts --legacy-peer-deps --prefer-offline --no-progress
    --production --omit= --include= --loglevel=`,
  download: 'npm ci --ignore-scripts',
}

const javascript = (install: Action, more: readonly Row[], otherwise: Row[0]): Handler =>
  verbs({
    options: `-g --json --long --all --depth= -wCF= --workspace= --prefix= --filter= --cwd= --dir= --omit= --include= --loglevel=
      --registry! --userconfig!`,
    rows: [
      ...more,
      [install, 'install|i|in|isntall'],
      [adds, 'add|update|up|upgrade|create|install-test|it, init *, audit fix, global add'],
      [removes, 'uninstall|remove|rm|un|r|unlink, global remove'],
      [['send', 'destroy'], 'unpublish|deprecate'],
      ['send', 'publish|login|adduser|owner|access|dist-tag|token|star|team|hook, npm publish, pack *, cache add'],

      ['steer', 'config|c set|delete|edit, set'],
      launches,
    ],
    otherwise,
  })

/** `yarn jest` runs a script or, failing that, a tool. */
const scriptOrTool: Action = (call, rest) => {
  call.runner()
  if (/^(?:glovebox|rimraf|prisma|vercel|wrangler|firebase)$/.test(rest[0] ?? '')) call.exec(rest)
}

const pipLike = (download: string): Handler =>
  verbs({
    options: '-rceit= --requirement= --constraint= --editable= --target= --index-url= --extra-index-url= --python=',
    rows: [
      [installsRequirements(download), '... install'],
      [(call, rest, options) => adds(call, ['.', ...rest], options), '... download|wheel'],
      ['send', 'index|search'],
      ['steer', 'config set|unset|edit'],
    ],
    otherwise: 'runner',
  })

const uvPip = pipLike('uv-pip')

const python = (...more: Row[]): Handler =>
  verbs({
    options: '--python= --project= --directory= --group= --extra= --extras= --with= --without= --only= -Epn= --name=',
    rows: [
      ...more,
      [(call) => call.exec(['pip', ...call.args.slice(1)]), 'pip'],
      [launchesAfter('run'), 'run, tool run'],
      [adds, 'add|inject, install *, tool|python install, self update|add'],
      ['send', 'publish|upload'],
      ['destroy', 'env remove, remove --all'],
    ],
    otherwise: 'runner',
  })

const uvSync = installs({
  members: true,
  inputs: 'pyproject.toml uv.lock uv.toml .python-version',
  options: `-q --quiet --locked --frozen --dev --no-dev --all-extras --all-groups --all-packages --no-default-groups
    --inexact --extra= --group= --no-group=`,
  download: 'uv',
})

const poetryInstall = installs({
  inputs: 'pyproject.toml poetry.lock',
  options:
    '-n --no-interaction --no-ansi --no-root --sync --all-extras --all-groups -E= --extras= --with= --without= --only=',
  download: 'poetry',
})

const yarnInstall = installs({
  members: true,
  inputs: 'package.json yarn.lock .yarnrc .yarnrc.yml .npmrc',
  options:
    '--frozen-lockfile --immutable --ignore-scripts --ignore-engines --non-interactive --prefer-offline --silent',
  download: 'yarn',
})

const bundleInstall = installs({
  inputs: 'Gemfile Gemfile.lock',
  options: '--quiet -j= --jobs= --retry=',
  download: 'bundle',
})

const RUBY: Row[] = [launches, [adds, 'add|update|fetch, install *'], ['send', 'push|yank|owner|signin']]

const systemPackages = verbs({
  rows: [
    ['destroy', 'remove|purge|autoremove|erase|uninstall|del|rm, -R|-r|-P|-e|--purge|--remove'],
    [['send', 'steer'], 'install|reinstall|add|upgrade|dist-upgrade|full-upgrade|tap, -S|-U|-i|--install'],
    ['send', 'update|download|source|fetch'],
    ['steer', 'services start|restart'],
    ['runner', 'list|show|search|policy|info|deps|leaves, -l|-L|-s|-q|-Q|--prefix'],
  ],
  otherwise: 'opaque',
})

export const packages: Family = {
  npm: javascript(
    installs(npmInstall),
    [
      [installs({ ...npmInstall, locked: true }), 'ci|clean-install'],
      ['none', 'ls|list|ll|root|prefix|explain|why|query, pkg get, run|run-script $'],
      [asksRegistry, 'view|info|show|v|search|whoami|ping, outdated|audit $'],
    ],
    'runner',
  ),
  pnpm: javascript(
    installs({
      members: true,
      inputs: 'package.json pnpm-lock.yaml pnpm-workspace.yaml .npmrc .pnpmfile.cjs',
      options: '--frozen-lockfile --ignore-scripts --prefer-offline --silent --prod',
      download: 'pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile',
    }),
    [],
    scriptOrTool,
  ),
  yarn: javascript(yarnInstall, [[yarnInstall, '$']], scriptOrTool),
  bun: javascript(
    installs({
      members: true,
      inputs: 'package.json bun.lock bunfig.toml .npmrc',
      options: '--frozen-lockfile --ignore-scripts --silent --production',
      download: 'bun install --frozen-lockfile --ignore-scripts',
    }),
    [[(call) => call.exec(['node', ...call.args.filter((arg) => arg !== 'run')]), '-e|--eval, *.*, run *.*']],
    scriptOrTool,
  ),
  'npx pnpx bunx uvx corepack': (call) => launch(call, call.args),
  'pip pip3': pipLike('pip'),
  uv: python([uvSync, 'sync'], [uvPip, 'pip install']),
  poetry: python([poetryInstall, 'install|sync $']),
  'pipenv pdm hatch rye pipx pixi conda mamba micromamba twine': python(),
  cargo: verbs({
    options: '-p= --package= --manifest-path= --features= --target=',
    rows: [
      [
        installs({
          members: true,
          inputs: 'Cargo.toml Cargo.lock .cargo/config.toml .cargo/config rust-toolchain.toml rust-toolchain',
          options: '--quiet',
          download: 'cargo fetch --locked',
        }),
        'fetch',
      ],
      [adds, 'add|install|update'],
      ['send', 'publish|login|owner|yank|search'],
    ],
    otherwise: 'runner',
  }),
  go: verbs({
    rows: [
      [
        installs({
          members: true,
          inputs: 'go.mod go.sum go.work go.work.sum',
          download: 'go mod download',
        }),
        'mod download',
      ],
      [adds, 'get, install|run *@*'],
      ['steer', 'env -w|-u'],
    ],
    otherwise: 'runner',
  }),
  composer: verbs({
    rows: [
      [
        installs({
          inputs: 'composer.json composer.lock auth.json',
          options: '--no-dev --no-interaction --no-progress --prefer-dist --quiet',
          download: 'composer install --no-scripts --no-plugins',
        }),
        'install',
      ],
      [adds, 'require|update|create-project|global'],
    ],
    otherwise: 'runner',
  }),
  'bundle bundler': verbs({
    options: '-j= --jobs= --retry=',
    rows: [[bundleInstall, 'install $, $'], ...RUBY],
    otherwise: 'runner',
  }),
  gem: verbs({ rows: RUBY, otherwise: 'runner' }),
  'apt apt-get apt-cache aptitude dpkg dnf yum rpm zypper pacman apk brew port snap flatpak': systemPackages,
  'rustup nvm fnm pyenv rbenv asdf mise volta': verbs({
    rows: [
      [(call) => runsFrom(call, call.args.indexOf('--') + 1 || 1), 'exec|x'],
      ['send', '... install|update|add'],
    ],
    otherwise: 'runner',
  }),
}
