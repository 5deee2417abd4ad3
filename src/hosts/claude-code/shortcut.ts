import { connect } from 'node:net'
import { GloveboxError } from '../../errors.ts'
import type { Request } from '../../server/protocol.ts'

/** Node cuts a longer path short without a word. */
const MOST_PATH_BYTES = 103

/**
 * One request to a server that is already listening. `Link` takes a tenth of the hook's time to load, so it is left for
 * when this gives nothing: no server, one that is leaving, or an error.
 */
export function tryShortcut(
  path: string,
  request: Omit<Request, 'id'>,
  timeoutMs: number,
): Promise<{ result: unknown } | undefined> {
  if (Buffer.byteLength(path) > MOST_PATH_BYTES) return Promise.resolve(undefined)
  const socket = connect(path).setEncoding('utf8')
  return new Promise<string | undefined>((resolve, reject) => {
    let line = ''
    socket.on('data', (chunk: string) => {
      line += chunk
      if (chunk.endsWith('\n')) resolve(line)
    })
    socket.on('error', () => {}).on('close', () => resolve(undefined))
    socket.setTimeout(timeoutMs, () =>
      reject(new GloveboxError('ERR_BUSY', "The guard's server did not answer in time.")),
    )
    socket.write(`${JSON.stringify({ id: 1, ...request })}\n`)
  })
    .then((line = '{}') => {
      const reply = JSON.parse(line)
      return 'result' in reply ? reply : undefined
    })
    .finally(() => socket.destroy())
}
