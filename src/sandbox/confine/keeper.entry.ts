import { join } from 'node:path'
import { GloveboxError, messageOf } from '../../errors.ts'
import { tryLock } from '../../store/file-lock.ts'
import { keep } from './keeper.ts'

const [home = '', folder = '', bwrap = '', nsenter = ''] = process.argv.slice(2)

const report = (message: { failure?: string }) => new Promise((sent) => process.send?.(message, sent))

try {
  const release = tryLock(join(folder, 'keeper.lock'))
  const keeper = release && (await keep(home, folder, { bwrap, nsenter }))
  await report({})
  await keeper?.ended
  release?.()
} catch (error) {
  await report({ failure: (error instanceof GloveboxError && error.hint) || messageOf(error) })
}
process.exit()
