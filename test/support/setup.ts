import fc from 'fast-check'
import { afterAll } from 'vitest'
import { removeTempDirs, tempDir } from './temp.ts'

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) })

// No test may touch the real ~/.glovebox.
process.env.GLOVEBOX_HOME = tempDir()

afterAll(removeTempDirs)
