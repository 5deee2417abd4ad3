import { walk } from '../../json.ts'
import type { Intent } from './gate.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import type { Notification } from './wire/message.ts'
import { isRoutine, LISTEN } from './wire/protocol.ts'

/** An intent to decide; or why the request is refused outright; or nothing, if it can neither act nor carry data out. */
type Reading = Intent | string | undefined

interface Row {
  /** The parameter that says what the request is about. */
  key?: string
  read(method: string, params: Fields): Reading
}

/** Go's JSON decoder matches keys without regard to case, and takes ſ for s. */
const folded = (word: string): string => word.trim().toUpperCase().toLowerCase()

/** A URL with a network scheme makes the server reach out. Any other is taken to name one of its own resources. */
const NETWORK_SCHEME = /^(https?|wss?|s?ftps?|git|ssh):$/

const reading = (openWorldHint: boolean) => ({ readOnlyHint: true, openWorldHint })

function ofResources(tool: string, uri: unknown): Intent {
  const isRemote = [uri].flat().some((one) => NETWORK_SCHEME.test(URL.parse(String(one))?.protocol ?? ''))
  return { tool, args: { uri }, annotations: reading(isRemote) }
}

/** The stateless form of `resources/subscribe`. A URI counts under whatever key it stands. */
function ofListening(_method: string, params: Fields): Reading {
  const uris = [...walk(params)].filter((value) => typeof value === 'string' && URL.canParse(value))
  return uris.length > 0 ? ofResources('resources/subscribe', uris) : undefined
}

const BY_URI: Row = { key: 'uri', read: (method, { uri }) => ofResources(method, uri) }

const BY_NAME: Row = {
  key: 'name',
  read: (tool, { name, arguments: args }) => ({ tool, args: { name, arguments: args }, annotations: reading(false) }),
}

/** The requests whose parameters a model can choose, and so by which data can leave. */
const DECIDED = new Map<string, Row>([
  ['tools/call', { key: 'name', read: (_, params) => ({ tool: String(params.name), args: params.arguments ?? {} }) }],
  ['resources/read', BY_URI],
  ['resources/subscribe', BY_URI],
  ['resources/directory/read', BY_URI],
  ['skills/get', BY_URI],
  ['prompts/get', BY_NAME],
  ['events/poll', BY_NAME],
  ['events/stream', BY_NAME],
  ['events/subscribe', { read: () => 'What a webhook delivers would not pass Glovebox. Poll or stream the events.' }],
  [LISTEN, { read: ofListening }],
])

/** What the guard must decide about a message of the client's. A method that we do not know is an unlabelled tool. */
export function intentOf({ method, params: given }: Notification): Reading {
  const { _meta, ...params } = fieldsOf(given)
  const row = DECIDED.get(method)
  if (!row) {
    if (DECIDED.has(folded(method))) return 'The name of the method is misspelt.'
    const isBare = Object.keys(params).every((key) => key === 'cursor')
    const isHosts = isRoutine(method) || method === 'tasks/result' || method.startsWith('notifications/')
    return isBare || isHosts ? undefined : { tool: method, args: params }
  }
  const { key } = row
  if (key && typeof params[key] !== 'string') return `The parameter "${key}" must be a string.`
  const twin = Object.keys(params).find((name) => name !== folded(name) && [key, 'arguments'].includes(folded(name)))
  return twin ? `The parameter "${folded(twin)}" is misspelt.` : row.read(method, params)
}
