import { chmodSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import fc from 'fast-check'
import { afterAll } from 'vitest'
import { removeTempDirs, tempDir } from './temp.ts'

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) })

// No test may touch the real ~/.glovebox.
process.env.GLOVEBOX_HOME = tempDir()

// Nor may a request that a test parks raise a notification on the real desktop.
const silent = tempDir({ 'notify-send': '#!/bin/sh\n', osascript: '#!/bin/sh\n' })
for (const name of ['notify-send', 'osascript']) chmodSync(join(silent, name), 0o755)
process.env.PATH = `${silent}${delimiter}${process.env.PATH}`

afterAll(removeTempDirs)
