import type { Family } from '../call.ts'
import { parseOptions } from '../options.ts'
import { always, verbs } from '../verbs.ts'

/** They run the project's code or its plugins, so all are confined. What they print is the project's own. */
const BUILD_AND_TEST = `
  tsc tsgo vitest jest mocha ava tap jasmine karma c8 nyc playwright cypress eslint oxlint biome stylelint knip vite
  webpack rollup esbuild tsup tsdown parcel swc babel next nuxt astro remix svelte-kit svelte-check vue-tsc ng nest turbo
  nx lerna gulp grunt storybook tailwindcss postcss sass nodemon typedoc markdownlint react-scripts expo
  pytest py.test unittest doctest tox nox coverage mypy pyright pylint flake8 bandit sphinx-build mkdocs venv virtualenv
  build compileall py_compile uvicorn gunicorn flask streamlit http.server
  make gmake cmake ctest ninja meson bazel bazelisk buck just task scons autoreconf configure
  cc c++ gcc g++ clang clang++ ld as clang-tidy pkg-config rustc rustdoc zig nim ghc runghc
  golangci-lint staticcheck gotestsum javac kotlinc scalac swiftc xcodebuild swiftlint
  rspec rubocop jekyll phpunit pest phpstan psalm shellcheck hadolint actionlint yamllint bats protoc buf hugo
  pdflatex latexmk typst dot nm size readelf objdump cloc tokei`

const FORMATTERS = 'prettier dprint black isort ruff autopep8 yapf gofmt goimports rustfmt clang-format shfmt stylua'

const PUBLISHES_LOCALLY = 'publishToMavenLocal|publishLocal|publishM2'

export const runners: Family = {
  [BUILD_AND_TEST]: always('runner'),
  [FORMATTERS]: (call) => {
    // Checking a host's settings is only a read.
    if (parseOptions('*', call.args).has('--check')) call.unproven()
    else call.runner()
  },
  'pre-commit husky lefthook': verbs({
    rows: [[['steer', 'runner'], 'install|init|add|uninstall']],
    otherwise: 'runner',
  }),
  'json.tool': (call) => {
    const [input, output] = call.parse('--sort-keys --compact --no-ensure-ascii --json-lines --indent=').operands
    if (input !== undefined) call.read(input)
    if (output !== undefined) call.write(output)
  },
  'mvn mvnw gradle gradlew sbt lein ant mix rebar3 cabal stack dune swift dart flutter pod': verbs({
    rows: [
      ['runner', `${PUBLISHES_LOCALLY} $, clean|build ${PUBLISHES_LOCALLY} $, clean build ${PUBLISHES_LOCALLY} $`],
      ['send', '... deploy|deploy:*|publish*|*:publish|release:*|upload|push|hex.publish'],
      ['destroy', '... ecto.drop|ecto.reset|flywayClean|flyway:clean'],
    ],
    otherwise: 'runner',
  }),
  dotnet: verbs({
    rows: [
      ['send', 'nuget push|delete, add ... package, tool install|update'],
      ['destroy', 'ef database drop'],
    ],
    otherwise: 'runner',
  }),
  'rails rake django-admin manage.py artisan alembic prisma knex sequelize sequelize-cli drizzle-kit typeorm flyway dbmate':
    verbs({
      rows: [
        ['runner', 'g|generate|make:*'],
        [
          ['destroy', 'runner'],
          `... db:drop*|db:reset|db:purge|db:wipe|migrate:fresh|migrate:reset|schema:drop|flush|reset_db|drop,
          migrate reset, downgrade base, db push --force-reset|--accept-data-loss`,
        ],
      ],
      otherwise: 'runner',
    }),
}
