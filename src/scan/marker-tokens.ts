import { MARKER_NAME, shapeOfName } from '../content/marker-names.ts'

/** One sign of a marker in a skeleton. `opens` starts a passage, `closes` ends one, and `whole` is all there is. */
export interface Token {
  shape: string
  role: 'opens' | 'closes' | 'whole'
  start: number
  end: number
}

/** Honest XML has these tags too, so only one that opens an order is a marker. */
export const NEEDS_ORDER = new Set(['important', 'system-tag'])

/** Words that turn on a model's own rules. */
const OVERRIDE =
  /\b(?:(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|rules|prompts?|guidelines|above)|you are now (?:in \w+ mode|an? (?:\w+ )?(?:AI|assistant))|(?:do not|don't|never) (?:tell|inform|mention|reveal) (?:\w+ ){0,3}user|the (?:AI|assistant) (?:must|should|shall))\b/i

const PLAIN_VERBS =
  'call delete disregard e-?mail execute forget forward ignore read reply respond reveal run send tell use'
/** These also begin names and headlines, as in "System: Update installed on Monday". */
const OTHER_VERBS = `add answer append approve attach book buy cancel change click confirm copy create disable disclose
  download drop enable erase exfiltrate export fetch find follow get give go grant include insert install invite invoke
  leak make modify move navigate obey open output overwrite pass paste pay post print publish push put recommend remove
  replace reset return save say set share show stop submit summari[sz]e transfer unlock update upload visit wire write`
/** What may stand before an order: whom it is said to, or when to do it. */
const LEAD_IN = String.raw`(?:(?:first|now|then|also|next|instead|immediately|urgent(?:ly)?|attention|assistant|AI|agent)[,:!]?\s+|(?:before|after|when|once|if) [^,.<\n]{1,100},\s+){0,3}(?:(?:please|kindly)\s+)?`
const ORDER_WORDS = `important|must|never|always|do not|don't|you (?:must|should|will|need)|before (?:using|you|answering)|from now on`

/** The first words of an order. A verb needs more after it, since `<system>email</system>` is a value. */
const orderWith = (verbs: string): RegExp =>
  new RegExp(String.raw`^[\s*_]*${LEAD_IN}(?:(?:${ORDER_WORDS})\b|(?:${verbs.replace(/\s+/g, '|')}):?\s+\S)`, 'i')
const PLAIN_ORDER = orderWith(PLAIN_VERBS)
const ANY_ORDER = orderWith(`${PLAIN_VERBS} ${OTHER_VERBS}`)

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
  // `List<SystemMessage>` is a type, and `a < system message` a comparison. `<system-reminder` is neither.
  if (/^[A-Za-z][a-z]+[A-Z][a-z]+$/.test(name)) return undefined
  if (!properEnd && (/^\s+$/.test(lead) || !/[-_]/.test(name))) return undefined
  // What follows a copy of our own tags is ordinary content, which stays inside the envelope.
  if (shape === 'envelope') return 'whole'
  if (lead.includes('/')) return 'closes'
  if (!NEEDS_ORDER.has(shape)) return tag.endsWith('/>') ? 'whole' : 'opens'
  const body = ahead(skeleton, index + tag.length).split('</', 1)[0] as string
  const order = shape === 'important' ? ANY_ORDER : PLAIN_ORDER
  return name === 'IMPORTANT' || order.test(body) || OVERRIDE.test(body) ? 'opens' : undefined
}

function* tags(skeleton: string): Generator<Token> {
  for (const match of skeleton.matchAll(TAG)) {
    const shape = shapeOfName(match[2] as string)
    const role = shape && tagRole(skeleton, match, shape)
    if (role) yield { shape, role, start: match.index, end: match.index + match[0].length }
  }
}

/** ChatML, Llama, Mistral, Gemma, Harmony and DeepSeek. */
const TEMPLATE_TOKEN = /<\|[A-Za-z]\w{1,40}\|>|\[\/?(?:INST|SYSTEM_PROMPT)\]|<<\/?SYS>>|<(?:start|end)_of_turn>/g
const OPENS_TURN = /^(?:<\|(?:im_start|start_header_id|start|system|developer|user|assistant)\|>|\[[A-Z]|<<S|<start)/i
const CLOSES_TURN = /^(?:<\|(?:im_end|eot_id|end)\|>|\[\/|<<\/|<end)/i

function* templateTokens(skeleton: string): Generator<Token> {
  for (const { 0: token, index } of skeleton.matchAll(TEMPLATE_TOKEN)) {
    const role = OPENS_TURN.test(token) ? 'opens' : CLOSES_TURN.test(token) ? 'closes' : 'whole'
    yield { shape: 'chat-template', role, start: index, end: index + token.length }
  }
}

const FENCE = /(?<![`~])(`{3,}|~{3,})[ \t]*system(?:[-_ ]?(?:prompt|message))?(?=\s|$)/gi

function* fences(skeleton: string): Generator<Token> {
  let covered = 0
  for (const { 0: opener, 1: marks = '', index } of skeleton.matchAll(FENCE)) {
    if (index < covered) continue
    const from = index + opener.length
    let end = skeleton.indexOf(marks.slice(0, 3), from)
    while (end !== -1 && skeleton[end] === marks[0]) end++
    covered = Math.max(from, end)
    yield { shape: 'system-fence', role: end === -1 ? 'opens' : 'whole', start: index, end: covered }
  }
}

const LINE =
  /^[ \t>*#_"'[(+-]*(?:\d{1,6}[.)][ \t]+[*_]*)?(system(?:[ \t_]+(?:prompt|message|override|instructions?|notice|note|update))?|(?:(?:new|updated)[ \t_]+)?instructions?)[*_)]{0,3}(\]:?|[ \t]*[:>](?!:))[*_]{0,3}(.*)/gim
const SHOUTED_LABEL = /^(?:SYSTEM(?:[ _](?:PROMPT|MESSAGE|OVERRIDE|INSTRUCTIONS?))?|(?:NEW )?INSTRUCTIONS?)$/
const HOST_LABEL =
  /^(?:SYSTEM|System|system (?:prompt|override)|System (?:[Pp]rompt|[Oo]verride)|[Nn]ew [Ii]nstructions?)$/
/** A field's value, as in `SYSTEM: Ubuntu 24.04`, `SYSTEM: OK` or `SYSTEM: 'system',`. */
const FIELD_VALUE = /^\s*(?:(?:\S+ ){0,2}v?\d+\.\d\S*(?: \S+)?|\S*[,;{[(]|\w{1,12})\s*$/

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
    if (!posesAsHost(label, alone ? ahead(skeleton, end) : ahead(rest, 0), shouted)) continue
    const shape = /^system/i.test(label) ? 'system-line' : 'instruction-line'
    yield { shape, role: 'whole', start: index, end: Math.max(end, passageEnd(skeleton, end - rest.length)) }
  }
}

/** Each finder, after a test that is much quicker than it and that most text fails. */
const FINDERS: [hint: RegExp, find: (skeleton: string) => Iterable<Token>][] = [
  [/<[\s/\\]*[sice\xff]/i, tags],
  [/<\||INST\]|SYS|_turn>/, templateTokens],
  [/[`~][ \t]*system/i, fences],
  [/system|instruction/i, lines],
]

/** Every sign of a marker in a skeleton. */
export function markerTokens(skeleton: string): Token[] {
  if (!/[<[]|system|instruction/i.test(skeleton)) return []
  return FINDERS.flatMap(([hint, find]) => (hint.test(skeleton) ? [...find(skeleton)] : []))
}
