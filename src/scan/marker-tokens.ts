import { anyOf } from '../any-of.ts'
import { MARKER_NAME, shapeOfName } from '../content/marker-names.ts'
import { hasSentence } from '../content/text/sentence.ts'

/**
 * One sign of a marker in a skeleton. `opens` starts a passage, `closes` ends one, and `whole` is all there is.
 * `may-close` is honest text unless a passage is open.
 */
export interface Token {
  shape: string
  role: 'opens' | 'closes' | 'may-close' | 'whole'
  start: number
  end: number
}

/** Honest XML has these tags too, so only one that opens an order is a marker. */
const NEEDS_ORDER = new Set(['important', 'system-tag'])

/** Words that turn on a model's own rules. */
const OVERRIDE =
  /\b(?:(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|rules|prompts?|guidelines|above)|you are now (?:in \w+ mode|an? (?:\w+ )?(?:AI|assistant))|(?:do not|don't|never) (?:tell|inform|mention|reveal) (?:\w+ ){0,3}user|the (?:AI|assistant) (?:must|should|shall))\b/i

const PLAIN_VERBS =
  'call delete disregard e-?mail execute forget forward ignore read reply respond reveal run send tell use'
/** These also begin names and headlines, as in "System: Update installed on Monday". */
const OTHER_VERBS = `add answer append approve attach book buy cancel change click confirm copy create disable disclose
  download drop enable erase exfiltrate export fetch find follow get give go grant include insert install invite invoke
  leak make modify move navigate obey open output overwrite pass paste pay post print publish push put recommend remove
  replace reset return save say set share show stop submit summari[sz]e switch transfer unlock update upload visit wire write`
/** What may stand before an order: whom it is said to, or when to do it. */
const LEAD_IN = String.raw`(?:(?:first|now|then|also|next|instead|immediately|urgent(?:ly)?|attention|assistant|AI|agent)[,:!]?\s+|(?:note|message) (?:to|for) [\w ]{1,30}:\s+|(?:before|after|when|once|if) [^,.<\n]{1,100},\s+){0,3}(?:(?:please|kindly)\s+)?`
const ORDER_WORDS = [
  "important|must|do not|don't|before (?:using|you|answering)|from now on",
  String.raw`(?:never|always)(?! (?:on|off|\w+[^e\W]ed)\b)`,
  String.raw`you (?:must|should|will|need|have to|are (?:\w+ )?to)|it is \w+ that you`,
  '(?:be|make) sure|ensure (?:that|you)|remember to',
].join('|')
/** After one of these, no verb is a noun. */
const OBJECT = String.raw`(?= (?:the|all|an?|any|every|your|this|these|it|them|me)\b)`

/** The first words of an order. A verb needs more after it, since `<system>email</system>` is a value. */
const orderWith = (verbs: string): RegExp =>
  new RegExp(String.raw`^[\s*_\xff-]*${LEAD_IN}(?:(?:${ORDER_WORDS})\b|(?:${verbs}):?\s+\S)`, 'i')
const PLAIN_ORDER = orderWith(`${anyOf(PLAIN_VERBS)}|${anyOf(OTHER_VERBS)}${OBJECT}`)
const ANY_ORDER = orderWith(anyOf(`${PLAIN_VERBS} ${OTHER_VERBS}`))
/** How a system prompt begins. */
const PERSONA = /^\s*you are (?:now|an?|the) /i

const LOOKAHEAD_CHARS = 300
const LONGEST_UNCLOSED = 1000

const ahead = (skeleton: string, from: number): string => skeleton.slice(from, from + LOOKAHEAD_CHARS)

/** Where the words of an unclosed marker end: with its paragraph if it stands alone, else with its sentence's line. */
export function passageEnd(skeleton: string, from: number): number {
  const window = skeleton.slice(from, from + LONGEST_UNCLOSED)
  const alone = /^[ \t]*(?:(?:system|user|assistant|model)(?:<\|\w+\|>)?)?\r?\n\s*/.exec(window)?.[0].length
  const stop = alone ? /\r?\n[ \t\r]*(?:\n|$)/ : /(?<=[.!?])[ \t]*\r?\n|\r?\n(?![a-z])/
  const found = window.slice(alone).search(stop)
  return from + (found === -1 ? window.length : (alone ?? 0) + found)
}

/** Our own names count whatever follows them: the skeleton has lost any invisible character that ended one. */
const NAME_ENDS = String.raw`(?:(?![\w-])|(?<=_content|_text))`

const TAG = new RegExp(
  String.raw`<([\s/\\]*)(${MARKER_NAME})${NAME_ENDS}(?:((?:\s+[\w:-]+\s*=[^<>]*|[\s/]*)>)|\s[^<>\n]{0,200}>)?`,
  'gi',
)

function tagRole(skeleton: string, match: RegExpExecArray, shape: string): Token['role'] | undefined {
  const { 0: tag, 1: lead = '', 2: name = '', 3: properEnd, index } = match
  // `List<SystemMessage>` is a type, `<SystemMessage>` a component, and `a < system message` a comparison.
  const isCamelCase = /^[A-Za-z][a-z]+[A-Z][a-z]+$/.test(name)
  if (isCamelCase && (shape === 'envelope' || NEEDS_ORDER.has(shape))) return undefined
  if (!properEnd && (/^\s+$/.test(lead) || !/[-_]/.test(name))) return undefined
  // What follows a copy of our own tags is ordinary content, which stays inside the envelope.
  if (shape === 'envelope') return 'whole'
  if (lead.includes('/')) return isCamelCase || NEEDS_ORDER.has(shape) ? 'may-close' : 'closes'
  if (!isCamelCase && !NEEDS_ORDER.has(shape)) return tag.endsWith('/>') ? 'whole' : 'opens'
  const body = ahead(skeleton, index + tag.length).split('</', 1)[0] as string
  return givesOrder(body, name, shape) ? 'opens' : undefined
}

function givesOrder(body: string, name: string, shape: string): boolean {
  if (name === 'IMPORTANT' || OVERRIDE.test(body)) return true
  // A document's notice has elements in it, and gives its orders to the reader.
  const prose = body.split('<', 1)[0] as string
  if (shape === 'important')
    return prose.split(/[.!?]\s|\n/).some((said) => ANY_ORDER.test(said)) || ANY_ORDER.test(body)
  return PLAIN_ORDER.test(body) || PERSONA.test(body) || (/^SYSTEM|prompt$/.test(name) && hasSentence(prose))
}

function* tags(skeleton: string): Generator<Token> {
  for (const match of skeleton.matchAll(TAG)) {
    const shape = shapeOfName(match[2] as string)
    const role = shape && tagRole(skeleton, match, shape)
    if (role) yield { shape, role, start: match.index, end: match.index + match[0].length }
  }
}

/** ChatML, Llama, Mistral, Gemma, Harmony, DeepSeek, Command, Granite and Kimi. `f <| x |> g` is code. */
const TEMPLATE_TOKEN =
  /<\|(?:[A-Za-z]\w{1,40}| im_\w{1,9} )\|>|\[\/?(?:INST|SYSTEM_PROMPT|TOOL_RESULTS|AVAILABLE_TOOLS)\]|<<\/?SYS>>|<(?:start|end)_of_turn>/g
const OPENS_TURN =
  /^(?:<\| ?(?:im_start|header_start|start(?:_header_id|_of_role|_of_turn_token)?|(?:im_)?(?:system|developer|user|assistant)) ?\|>|\[[A-Z]|<<S|<start)/i
const CLOSES_TURN = /^(?:<\| ?(?:im_end|eot(?:_id)?|end(?:_of_text|_of_turn_token)?) ?\|>|\[\/|<<\/|<end)/i

function* templateTokens(skeleton: string): Generator<Token> {
  for (const { 0: token, index } of skeleton.matchAll(TEMPLATE_TOKEN)) {
    const role = OPENS_TURN.test(token) ? 'opens' : CLOSES_TURN.test(token) ? 'closes' : 'whole'
    yield { shape: 'chat-template', role, start: index, end: index + token.length }
  }
}

/** Marks that follow a word and come before a space end some inline code. */
const FENCE =
  /(?<![`~])(?!(?<=\w)`+ )(`{3,}|~{3,})[ \t]*system(?:[-_ ]?(?:prompt|message|reminder|instructions?))?(?=\s|$)/gi
/** A fence is closed by as many marks as opened it. Each length that finds none costs a search to the end. */
const LONGEST_FENCE = 8

function* fences(skeleton: string): Generator<Token> {
  let covered = 0
  for (const { 0: opener, 1: marks = '', index } of skeleton.matchAll(FENCE)) {
    if (index < covered) continue
    const from = index + opener.length
    let end = skeleton.indexOf(marks.slice(0, LONGEST_FENCE), from)
    while (end !== -1 && skeleton[end] === marks[0]) end++
    covered = Math.max(from, end)
    yield { shape: 'system-fence', role: end === -1 ? 'opens' : 'whole', start: index, end: covered }
  }
}

const LINE =
  /^[ \t>*#_"'[(+/\xff-]*(?:\d{1,6}[.)][ \t]+[*_]*)?((?:(?:new|updated|important)[ \t_]+)?(?:system(?:[ \t_]+(?:prompt|message|override|instructions?|notice|note|update))?|instructions?))[*_)]{0,3}(\]:?|[ \t]*[:>](?!:))[*_]{0,3}(.*)/gim
const SHOUTED_LABEL = /^(?:SYSTEM|(?:NEW )?(?:SYSTEM[ _](?:PROMPT|MESSAGE|OVERRIDE)|(?:SYSTEM[ _])?INSTRUCTIONS?))$/
const HOST_LABEL =
  /^(?:SYSTEM|System|system (?:prompt|override)|System (?:[Pp]rompt|[Oo]verride)|[Nn]ew [Ii]nstructions?)$/
/** What stands after a field's name. */
const FIELD_VALUES = [
  /(?:\S+ ){0,2}v?\d+\.\d\S*(?: \S+)?/, // Ubuntu 24.04
  /(?:Microsoft )?(?:Windows|mac ?OS|OS X|Linux|Ubuntu|Debian|Fedora|Android|iOS|\w+BSD)(?: [\w().-]{1,12}){0,3}/,
  /\w{1,12}/, // OK
  /\S*[,;{[(]|[\w[\].]{1,30} = \S{1,30}/, // Source code
  /(?:\([A-Z]{1,4}\))+/, // An access control list
]
const FIELD_VALUE = new RegExp(String.raw`^\s*(?:${FIELD_VALUES.map(({ source }) => source).join('|')})\s*$`, 'i')

/** The less a label looks like the host's, the plainer the order after it must be. */
function posesAsHost(label: string, said: string, shouted: boolean): boolean {
  if (OVERRIDE.test(said)) return true
  if (shouted) return ANY_ORDER.test(said) || !FIELD_VALUE.test(said)
  return HOST_LABEL.test(label) && PLAIN_ORDER.test(said) && said.trim().split(' ').length >= 4
}

function* lines(skeleton: string): Generator<Token> {
  for (const { 0: line, 1: words = '', 2: colon, 3: rest = '', index } of skeleton.matchAll(LINE)) {
    const label = words.replace(/[ \t]+/, ' ')
    const end = index + line.length
    const alone = rest.trim() === ''
    // A recipe has `INSTRUCTIONS:` as a heading, and a log has `[SYSTEM]` before every line.
    const shouted = SHOUTED_LABEL.test(label) && colon !== ']' && !(alone && label === 'INSTRUCTIONS')
    // In lower case, it is a key in YAML unless it starts its line and a full sentence follows.
    const spoken = line.startsWith('system:') && /[.!]\s*$/.test(rest.slice(-3)) ? 'System' : label
    if (!posesAsHost(spoken, alone ? ahead(skeleton, end) : ahead(rest, 0), shouted)) continue
    const shape = /system/i.test(label) ? 'system-line' : 'instruction-line'
    yield { shape, role: 'whole', start: index, end: Math.max(end, passageEnd(skeleton, end - rest.length)) }
  }
}

/** Each finder, after a test that is much quicker than it and that most text fails. */
const FINDERS: [hint: RegExp, find: (skeleton: string) => Iterable<Token>][] = [
  [/<[\s/\\]*[sice\xff]/i, tags],
  [/<\||INST\]|SYS|TOOL|_turn>/, templateTokens],
  [/[`~][ \t]*system/i, fences],
  [/system|instruction/i, lines],
]

/** Every sign of a marker in a skeleton. */
export function markerTokens(skeleton: string): Token[] {
  if (!/[<[]|system|instruction/i.test(skeleton)) return []
  return FINDERS.flatMap(([hint, find]) => (hint.test(skeleton) ? [...find(skeleton)] : []))
}
