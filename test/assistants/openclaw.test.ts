import { describe } from 'vitest'
import { missing, onPath } from '../support/needs.ts'
import { openclaw } from './drivers.ts'
import { scenarios } from './scenarios.ts'

const isThere = openclaw.installed && onPath('bwrap') && onPath('socat')

describe.skipIf(missing(isThere, 'OpenClaw, bubblewrap and socat', 'see .ci/setup/openclaw.sh'))(
  'the real OpenClaw',
  () => {
    scenarios(openclaw)
  },
)
