import type { Intent } from './gate.ts'
import type { Request } from './wire/message.ts'

/** Go's JSON decoder matches keys without regard to case, and takes ſ for s. */
const folded = (word: string): string => word.trim().toUpperCase().toLowerCase()

/** Only a URL with a network scheme makes the server reach out. Any other names one of its own resources. */
const NETWORK_SCHEME = /^(https?|wss?|s?ftps?|git|ssh):$/

const reading = (openWorldHint: boolean) => ({ readOnlyHint: true, openWorldHint })

function resourceIntent({ method, params }: Request): Intent {
  const uri = String(params?.uri)
  return { tool: method, args: { uri }, annotations: reading(NETWORK_SCHEME.test(URL.parse(uri)?.protocol ?? '')) }
}

/** The requests whose parameters a model can choose, and so by which data can leave. Each is decided first. */
const DECIDED = new Map<string, { key: string; intent(request: Request): Intent }>([
  [
    'tools/call',
    { key: 'name', intent: ({ params }) => ({ tool: String(params?.name), args: params?.arguments ?? {} }) },
  ],
  ['resources/read', { key: 'uri', intent: resourceIntent }],
  ['resources/subscribe', { key: 'uri', intent: resourceIntent }],
  [
    'prompts/get',
    {
      key: 'name',
      intent: ({ method, params }) => ({
        tool: method,
        args: { name: params?.name, arguments: params?.arguments },
        annotations: reading(false),
      }),
    },
  ],
])

export const needsDecision = (method: string): boolean => DECIDED.has(folded(method))

/** What the guard must decide about a request, or what is wrong with it if a server might read it otherwise. */
export function intentOf(request: Request): Intent | string {
  const { method, params = {} } = request
  const row = DECIDED.get(method)
  if (!row) return 'The name of the method is misspelt.'
  if (typeof params[row.key] !== 'string') return `The parameter "${row.key}" must be a string.`
  const twin = Object.keys(params).find((key) => key !== folded(key) && [row.key, 'arguments'].includes(folded(key)))
  return twin ? `The parameter "${folded(twin)}" is misspelt.` : row.intent(request)
}
