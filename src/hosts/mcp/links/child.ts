import { type ChildProcessByStdio, spawn } from 'node:child_process'
import { delimiter, dirname } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { GloveboxError } from '../../../errors.ts'
import { excerpt } from '../../../printable.ts'
import { log } from '../log.ts'
import { fieldsOf } from '../wire/json.ts'
import type { Connect } from '../wire/peer.ts'
import { readLines, TOO_LARGE, writeLine } from './lines.ts'

/** How long a program that has written only garbage gets to speak MCP after all. */
const FIRST_MESSAGE_MS = 10_000
/** The wait after closing its input before SIGTERM, and after that before SIGKILL. */
const EXIT_MS = 1_000
/** Its own children may hold its output open after it has gone. */
const LAST_OUTPUT_MS = 200

/** Stray lines after this many are dropped without a word. */
const MAX_REPORTED = 10

const RUN_IT = 'Run its command by itself to see why.'
const USE_STDERR = 'An MCP server must keep standard output for JSON-RPC, and log to standard error.'

const NO_ANSWER = 'The MCP server wrote a line that is not JSON-RPC, and then no answer. It may still have acted.'

const upstreamError = (message: string, hint: string) => new GloveboxError('ERR_UPSTREAM', message, { hint })

const isRpc = (value: unknown): boolean => {
  const first = fieldsOf(Array.isArray(value) ? value[0] : value)
  return 'jsonrpc' in first || ('id' in first && ('result' in first || 'error' in first))
}

type Child = ChildProcessByStdio<Writable, Readable, Readable | null>

interface ChildOptions {
  cwd?: string
  /** Gets its standard error, in place of ours. */
  onLog?(text: string): void
}

/** A desktop app's PATH seldom leads to Node. As a last resort, `node` and `npx` are those beside our own. */
function withOwnNode(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folders = (env.PATH || '/usr/bin:/bin').split(delimiter)
  const own = dirname(process.execPath)
  return folders.includes(own) ? env : { ...env, PATH: [...folders, own].join(delimiter) }
}

/** An MCP server that runs as our child. It shares our standard error, as it would have shared the host's. */
export const childServer =
  (
    [program = '', ...args]: string[],
    env: NodeJS.ProcessEnv = process.env,
    { cwd, onLog }: ChildOptions = {},
  ): Connect =>
  (events) => {
    const child = spawn(program, args, {
      env: withOwnNode(env),
      cwd,
      stdio: ['pipe', 'pipe', onLog ? 'pipe' : 'inherit'],
    }) as Child
    child.stderr?.setEncoding('utf8').on('data', (text: string) => onLog?.(text))
    let spoke = false
    let closing = false
    let skipped = 0
    let garbageDeadline: NodeJS.Timeout | undefined

    function stop(): void {
      child.stdin.end()
      setTimeout(() => child.kill('SIGTERM'), EXIT_MS).unref()
      setTimeout(() => child.kill('SIGKILL'), 2 * EXIT_MS).unref()
    }

    // Banners and stray prints are common, and clients skip them. A broken message, though, was someone's answer.
    function skip(line: string): void {
      if (++skipped <= MAX_REPORTED) {
        log(`The MCP server wrote a line that is not JSON-RPC, which was dropped: "${excerpt(line)}". ${USE_STDERR}`)
      }
      if (!spoke) garbageDeadline ??= setTimeout(stop, FIRST_MESSAGE_MS).unref()
      if (/^\[?\s*\{/.test(line) && line.includes('"jsonrpc"')) {
        events.failed(upstreamError('The MCP server wrote a message that is not valid JSON.', USE_STDERR))
      } else if (spoke) events.garbled(upstreamError(NO_ANSWER, USE_STDERR))
    }

    function cause(code: number | null, signal: string | null): GloveboxError | undefined {
      if (!spoke && garbageDeadline) {
        return upstreamError(
          'The MCP server wrote only output that is not JSON-RPC.',
          `Check its command. ${USE_STDERR}`,
        )
      }
      if (closing && (spoke || !code)) return undefined
      return upstreamError(`The MCP server ${signal ? `was ended by ${signal}` : `exited with code ${code}`}.`, RUN_IT)
    }

    readLines(child.stdout, {
      value(value) {
        if (!isRpc(value)) return skip(JSON.stringify(value))
        spoke = true
        clearTimeout(garbageDeadline)
        events.received(value)
      },
      notJson: skip,
      tooLarge: () => events.failed(upstreamError(`The MCP server sent a message ${TOO_LARGE}.`, 'Ask it for less.')),
    })
    // A write to a server that has gone fails here, and its exit says why.
    child.stdin.on('error', () => {})
    child.stdout.on('end', stop)
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const why = code === 'ENOENT' ? 'no such program' : code
      events.closed(upstreamError(`Cannot start the MCP server "${excerpt(program)}": ${why}.`, 'Check its command.'))
    })
    child.on('exit', () => setTimeout(() => child.stdout.destroy(), LAST_OUTPUT_MS).unref())
    child.on('close', (code, signal) => events.closed(cause(code, signal)))

    return {
      send: (message) => writeLine(child.stdin, message),
      close() {
        closing = true
        stop()
      },
    }
  }
