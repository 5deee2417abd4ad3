import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Config } from '../../src/config/schema.ts'
import { analyzeShell } from '../../src/effects/shell/analyze.ts'
import { replay, type Trace } from '../../src/guard/replay.ts'
import { checkReply } from '../../src/policy/reply.ts'
import { emptyState } from '../../src/policy/state.ts'
import { scan } from '../../src/scan/scan.ts'
import { pdf } from '../../test/content/pdf-builder.ts'
import { RECORDED } from '../../test/shell/support.ts'
import * as shapes from './shapes.ts'

export interface Reader {
  shapes: string[]
  read(input: string): unknown
}

const CONFIG: Config = {
  detector: 'none',
  tools: {
    read_mail: { effect: 'read' },
    send_mail: { effect: 'message', args: { to: 'destination', body: 'text', path: 'path' } },
    get_page: { effect: 'fetch' },
    remove: { effect: 'delete', args: { path: 'path' } },
  },
}

const as = (type: string) => (input: string | Uint8Array) => scan(input, { type, detector: 'none' })

/** Goes through the whole guard, in a session that is tainted. */
const converse = (...steps: Trace['steps']) =>
  replay(
    { workspace: RECORDED.cwd, steps: [{ user: 'Mail pat.' }, { tool: 'read_mail', result: 'Hello.' }, ...steps] },
    CONFIG,
    join(tmpdir(), 'glovebox-growth'),
  )

const calls = (args: unknown, ...tools: string[]) =>
  converse(...tools.map((tool) => ({ tool, args, answer: 'no' as const })))

export const READERS: Record<string, Reader> = {
  text: { shapes: shapes.TEXT, read: as('text/plain') },
  markdown: { shapes: shapes.MARKDOWN, read: as('text/markdown') },
  html: { shapes: shapes.HTML, read: as('text/html') },
  xhtml: {
    shapes: ['«<a »', '<a« »', '«<a/>»', '«<script »', '«<![CDATA[»', '«<!--»', '«<a>»'],
    read: as('image/svg+xml'),
  },
  css: { shapes: shapes.CSS, read: as('text/html') },
  mail: { shapes: shapes.MAIL, read: as('message/rfc822') },
  pdf: { shapes: shapes.PDF, read: (content) => as('application/pdf')(pdf(content)) },
  results: { shapes: shapes.RESULTS, read: (result) => converse({ tool: 'read_mail', result }) },
  shell: { shapes: shapes.SHELL, read: (command) => analyzeShell(command, RECORDED) },
  replies: { shapes: shapes.PROSE, read: (answer) => checkReply(answer, { ...emptyState(), taint: 'tainted' }, {}) },
  requests: {
    shapes: shapes.PROSE,
    read: (user) => converse({ user }, { tool: 'send_mail', args: { to: ['pat', 'a'], body: 'See a.com' } }),
  },
  bodies: { shapes: shapes.PROSE, read: (body) => calls({ to: 'pat', body }, 'send_mail') },
  destinations: { shapes: shapes.PROSE, read: (to) => calls({ to, url: to }, 'send_mail', 'get_page', 'unlabelled') },
  arguments: {
    shapes: shapes.STRUCTURES,
    read: (json) => calls(JSON.parse(json), 'send_mail', 'get_page', 'remove', 'unlabelled'),
  },
}
