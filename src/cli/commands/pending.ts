import type { Command } from 'commander'
import type { DefinitionView, OperatorAnswer, RequestView } from '../../guard/api.ts'
import { toolName, withOperator } from '../operator.ts'
import { localTime, oneLine, print, printJson } from '../print.ts'

const ORIGINS: Record<RequestView['destinations'][number]['from'], string> = {
  user: 'you named it',
  visible: 'it comes from',
  hidden: 'it comes from HIDDEN text in',
  unknown: 'you did not name it',
}

const COMMANDS: Record<OperatorAnswer, (id: string) => string> = {
  once: (id) => `glovebox approve ${id}`,
  task: (id) => `glovebox approve ${id} --task`,
  always: (id) => `glovebox approve ${id} --always`,
  no: (id) => `glovebox decline ${id}`,
}

/** Only the first line of a card starts at the margin, so nothing inside one can pose as another. */
const field = (label: string, lines: string[]): string[] =>
  lines.map((line, i) => `  ${(i === 0 ? label : '').padEnd(11)}${oneLine(line)}`)

// Never shortened: an approval covers all of it.
const whole = (value: unknown): string[] => JSON.stringify(value ?? null, null, 2).split('\n')

function destinationLine({ value, from, source }: RequestView['destinations'][number], request: RequestView): string {
  const where = request.sources.find(({ id }) => id === source)?.description ?? 'something that the session read'
  const origin = from === 'visible' || from === 'hidden' ? `${ORIGINS[from]} ${where}` : ORIGINS[from]
  return `${value}  (${origin}${/[^ -~]/.test(value) ? '; not plain ASCII, so check for look-alikes' : ''})`
}

const requestCard = (request: RequestView): string[] => [
  oneLine(`${request.id}  ${toolName(request)}, in session ${request.session}`),
  ...field('You asked', request.asked ? [request.asked] : []),
  ...field(
    'Why',
    request.reasons.map(({ message }) => message),
  ),
  ...field(
    'To',
    request.destinations.map((destination) => destinationLine(destination, request)),
  ),
  ...field('Arguments', whole(request.args)),
  ...field('Expires', [localTime(request.expiresAt)]),
  ...field(
    'Answer',
    request.answers.map((answer) => COMMANDS[answer](request.id)),
  ),
]

const definitionCard = (view: DefinitionView): string[] => [
  oneLine(`${view.id}  ${toolName({ tool: view.name, server: view.server })}, withheld: ${view.status}`),
  ...field(
    'Why',
    view.reasons.map(({ message }) => message),
  ),
  ...field('Was', view.pinned === undefined ? [] : whole(view.pinned)),
  ...field('Now', whole(view.offered)),
  ...field('Accept', [COMMANDS.once(view.id)]),
]

export function define(command: Command): void {
  command.option('--json', 'print an array of objects').action(({ json }: { json?: boolean }) =>
    withOperator(async (operator) => {
      const [requests, definitions] = await Promise.all([operator.pending(), operator.definitions()])
      if (json) {
        return printJson([
          ...requests.map((request) => ({ type: 'request', ...request })),
          ...definitions.map((definition) => ({ type: 'definition', ...definition })),
        ])
      }
      const cards = [...requests.map(requestCard), ...definitions.map(definitionCard)]
      print(cards.map((card) => card.join('\n')).join('\n\n') || 'Nothing is waiting.')
    }),
  )
}
