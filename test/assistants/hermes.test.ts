import { describe } from 'vitest'
import { missing, onPath } from '../support/needs.ts'
import { hermes } from './drivers.ts'
import { scenarios } from './scenarios.ts'

const isThere = hermes.installed && onPath('bwrap') && onPath('socat')

describe.skipIf(missing(isThere, 'Hermes, bubblewrap and socat', 'see .ci/setup/hermes.sh'))('the real Hermes', () => {
  scenarios(hermes)
})
