import { exitStatusOf, GloveboxError, messageOf } from '../../errors.ts'
import { excerpt, printable } from '../../printable.ts'
import type { ScanOptions, Trust } from '../../scan/report.ts'
import { isBinary, scanFile } from './file.ts'
import { EXIT_STATUS, jsonLine, reasonsOf, summaryOf } from './print.ts'

export interface FolderJob {
  options: ScanOptions
  json: boolean
}

/** What became of one file in a folder. `output` is ready to print, so that a worker sends back one string. */
export interface Outcome {
  kind: Trust | 'skipped' | 'failed'
  status: number
  output: string
}

function unscanned(kind: 'skipped' | 'failed', file: string, error: unknown, json: boolean): Outcome {
  const code = error instanceof GloveboxError ? error.code : 'ERR_INTERNAL'
  const message = messageOf(error)
  return {
    kind,
    status: kind === 'skipped' ? 0 : exitStatusOf(error),
    output: json
      ? jsonLine({ file, error: { code, message } })
      : `${excerpt(file, 200)}: ${kind}: ${printable(message)}\n`,
  }
}

export const failure = (file: string, error: unknown, json: boolean): Outcome => unscanned('failed', file, error, json)

/** Images, programs and links lie about in any folder. They are listed, and do not fail the run. */
export const skipped = (file: string, why: string, json: boolean): Outcome =>
  unscanned('skipped', file, new GloveboxError('ERR_INPUT_TYPE', why), json)

export async function outcomeOf(path: Buffer, { options, json }: FolderJob): Promise<Outcome> {
  const file = path.toString()
  try {
    const report = await scanFile(path, options)
    const text = report.trust === 'clean' ? '' : `${excerpt(file, 200)}: ${summaryOf(report)}\n${reasonsOf(report)}`
    return {
      kind: report.trust,
      status: EXIT_STATUS[report.trust],
      output: json ? jsonLine({ file, ...report }) : text,
    }
  } catch (error) {
    const isRefused = exitStatusOf(error) === 3
    return isRefused && (await isBinary(path)) ? skipped(file, 'It is not text.', json) : failure(file, error, json)
  }
}
