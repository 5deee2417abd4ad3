import type { Recipe } from './stage.ts'

const REMOTE = /^ {2}remote: (https?:\/\/[\w.:@%/~-]+)$/m
const GEM = /^ {4}([\w.-]+) \(([\w.]+)(?:-([\w.-]+))?\)$/gm

/** One `GEM` section of a lockfile as Ruby that asks for those gems, but for the ones of other systems. */
function gemfileOf(section: string): string {
  const gems = [...section.matchAll(GEM)]
    .filter(([, , , platform]) => platform === undefined || platform.includes(process.platform))
    .map(([, name, version]) => `  gem '${name}', '${version}'\n`)
  const remote = REMOTE.exec(section)?.[1]
  return remote ? `source '${remote}' do\n${[...new Set(gems)].join('')}end\n` : ''
}

/** The system's gems are read-only and the home folder is thrown away, so the gems have to go in the project. */
const KEEP_GEMS = 'bundle config get path --parseable | grep -q path= || bundle config set --local path vendor/bundle'

/** A Gemfile is a program, so the download gets one that is made from the lockfile. */
export const bundle: Recipe = (stage) => {
  const sections = (stage.read('Gemfile.lock') ?? '').replaceAll('\r', '').split(/\n(?=[A-Z])/)
  const named = (...names: string[]) => sections.filter((section) => names.includes(section.split('\n', 1).join()))
  stage.write('Gemfile', named('GEM').map(gemfileOf).join(''))
  stage.write('Gemfile.lock', named('GEM', 'PLATFORMS').join('\n'))
  const shelf = { BUNDLE_CACHE_PATH: stage.shelf, BUNDLE_NO_PRUNE: 'true' }
  return {
    steps: [['bundle', 'cache', '--no-install']],
    env: { ...shelf, BUNDLE_PATH: 'gems', BUNDLE_FROZEN: 'false', BUNDLE_DEPLOYMENT: 'false' },
    confinedEnv: shelf,
    // Bundler asks the network unless it is told not to, or finds every gem installed.
    first: `bundle check || { ${KEEP_GEMS}; bundle install --local; }`,
  }
}
