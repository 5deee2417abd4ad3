import type { Command } from 'commander'
import type { SessionDetail, SessionSummary } from '../../guard/api.ts'
import { withOperator } from '../operator.ts'
import { localTime, print, printJson, table } from '../print.ts'

const overview = (sessions: SessionSummary[]): string[] =>
  table([
    ['SESSION', 'TAINT', 'SOURCES', 'SUSPECT', 'LAST ACTIVE', 'HOST', 'WORKSPACE'],
    ...sessions.map(({ id, taint, sources, suspect, lastActive, host = '', workspace = '' }) => [
      id,
      taint,
      sources,
      suspect,
      localTime(lastActive),
      host,
      workspace,
    ]),
  ])

const section = (title: string, rows: string[][]): string[] =>
  rows.length > 0 ? ['', title, ...table(rows, '  ')] : []

const detail = (session: SessionDetail): string[] => [
  ...overview([session]),
  ...section(
    'Read',
    session.read.map(({ at, trust, withheld, tool, description }) => [
      localTime(at),
      withheld ? `${trust}, withheld` : trust,
      tool,
      description,
    ]),
  ),
  ...section(
    'Timeline',
    session.timeline.map(({ at, kind, outcome, text }) => [localTime(at), outcome ?? kind, text]),
  ),
  ...section(
    'Changed while tainted',
    session.changed.map((file) => [file]),
  ),
]

export function define(command: Command): void {
  command
    .argument('[session]', 'show what this session read and did')
    .option('--json', 'print an array of objects, or one object for one session')
    .action((id: string | undefined, { json }: { json?: boolean }) =>
      withOperator(async (operator) => {
        if (id !== undefined) {
          const session = await operator.session(id)
          return json ? printJson(session) : print(detail(session).join('\n'))
        }
        const sessions = await operator.sessions()
        if (json) return printJson(sessions)
        print(sessions.length > 0 ? overview(sessions).join('\n') : 'No sessions yet.')
      }),
    )
}
