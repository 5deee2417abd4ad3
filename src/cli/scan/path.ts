import { existsSync, statSync } from 'node:fs'
import { loadConfig } from '../../config/load.ts'
import { GloveboxError } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { declaredType } from '../../scan/scan.ts'
import { scanFile } from './file.ts'
import { printReport } from './print.ts'

/** Scans a file, a folder or standard input, and prints the outcome. */
export async function scanPath(path?: string, { type, json = false }: { type?: string; json?: boolean } = {}) {
  if (path === undefined && process.stdin.isTTY) {
    throw new GloveboxError('ERR_USAGE', 'There is nothing to scan.', {
      hint: 'Name a file or a folder, or pipe text in.',
    })
  }
  declaredType(type)
  const { detector, limits } = await loadConfig(resolveHome())
  const options = { type, detector, limits }
  const file = path ?? '-'
  if (file !== '-' && existsSync(file) && statSync(file).isDirectory()) {
    await (await import('./folder.ts')).scanFolder(file, { options, json })
  } else printReport(await scanFile(file, options), file === '-' ? 'stdin' : file, json)
}
