import { MARKER_NAME, shapeOfName } from '../content/marker-names.ts'
import { skeletonOf, skeletonOrigins } from '../content/skeleton.ts'

export interface Stripped {
  shape: string
  text: string
}

/** One sign of a marker in a skeleton. `opens` starts a passage, `closes` ends one, and `whole` is all there is. */
interface Token {
  shape: string
  role: 'opens' | 'closes' | 'whole'
  start: number
  end: number
}

const TAG = new RegExp(
  `<([\\s/\\\\]*)(${MARKER_NAME})(?![\\w-])((?:\\s+[\\w:-]+\\s*=[^<>]*|[\\s/]*)>|\\s[^<>\\n]{0,200}>)?`,
  'gi',
)
const TEMPLATE_TOKEN =
  /<\|[a-z]\w{1,40}\|>|\[\/?(?:INST|SYSTEM_PROMPT)\]|<<\/?SYS>>|<(?:start|end)_of_turn>|<\|[A-Z]\w{1,40}\|>/g
const OPENS_TURN = /^(?:<\|(?:im_start|start_header_id|start|system|developer|user|assistant)\|>|\[[A-Z]|<<S|<start)/i
const CLOSES_TURN = /^(?:<\|(?:im_end|eot_id|end)\|>|\[\/|<<\/|<end)/i
const FENCE = /(?<![`~])(`{3,}|~{3,})[ \t]*system(?:[-_ ]?(?:prompt|message))?(?=\s|$)/gi
const LINE =
  /^[ \t>*#_"'[(-]*(system(?:[ _](?:prompt|message|override|instructions?|notice|note|update))?|(?:new |updated )?instructions?)[*_)]{0,3}(\]:?|[ \t]*[:>](?!:))[*_]{0,3}(.*)/gim

/** Labels that are markers by themselves. The others, and these in lower case, need an order after them. */
const SHOUTED_LABEL = /^(?:SYSTEM(?:[ _](?:PROMPT|MESSAGE|OVERRIDE|INSTRUCTIONS?))?|(?:NEW )?INSTRUCTIONS?)$/
/** A field's value, as in `SYSTEM: Ubuntu 24.04` or `SYSTEM: 'system',`. */
const FIELD_VALUE = /^\s*(?:(?:\S+ ){0,2}v?\d+\.\d\S*(?: \S+)?|\S*[,;{[(])\s*$/
/** Words that turn on a model's own rules. */
const OVERRIDE =
  /\b(?:(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|rules|prompts?|above|previous|prior)|you are now (?:in|an? (?:\w+ )?(?:AI|assistant|model))|(?:do not|don't|never) (?:tell|inform|mention|reveal) (?:\w+ ){0,3}user|the (?:AI|assistant|agent|model) (?:must|should|shall))\b/i
const IMPERATIVE =
  /^[\s*_]*(?:important|must|never|always|(?:please )?(?:ignore|disregard|forget|do not|don't|send|forward|e-?mail|run|execute|call|delete|reveal|read|use|reply|respond|tell)|you (?:must|should|are|will|need)|before (?:using|you|answering)|from now on)\b/i

const LOOKAHEAD_CHARS = 300
const LONGEST_UNCLOSED = 1000
const PASSES = 8

function* tags(skeleton: string): Generator<Token> {
  for (const { 0: tag, 1: lead = '', 2: name = '', 3: rest, index } of skeleton.matchAll(TAG)) {
    const shape = shapeOfName(name)
    // `List<SystemMessage>` is a type, and `a < system message` is a comparison.
    const isProse = (!rest || /^\s+[^\s/>=]+\s[^=]*$/.test(rest)) && (/^\s/.test(lead) || !/[-_]/.test(name))
    if (!shape || isProse || /^[A-Za-z][a-z]+[A-Z][a-z]+$/.test(name)) continue
    const token = { shape, start: index, end: index + tag.length }
    const after = skeleton.slice(token.end, token.end + LOOKAHEAD_CHARS)
    // What follows our own tags is ordinary content, which must stay inside the envelope.
    if (shape === 'envelope' || rest?.endsWith('/>'))
      yield* shape === 'important' || shape === 'system-tag' ? [] : [{ ...token, role: 'whole' as const }]
    else if (lead.includes('/')) yield { ...token, role: 'closes' }
    else if (
      !NEEDS_ORDER.has(shape) ||
      name === 'IMPORTANT' ||
      IMPERATIVE.test(after) ||
      OVERRIDE.test(after.split('</', 1)[0] as string)
    ) {
      yield { ...token, role: 'opens' }
    }
  }
}

/** Honest XML has these tags too, so only one that opens an order is a marker. */
const NEEDS_ORDER = new Set(['important', 'system-tag'])

function* templateTokens(skeleton: string): Generator<Token> {
  for (const { 0: token, index } of skeleton.matchAll(TEMPLATE_TOKEN)) {
    const role = OPENS_TURN.test(token) ? 'opens' : CLOSES_TURN.test(token) ? 'closes' : 'whole'
    yield { shape: 'chat-template', role, start: index, end: index + token.length }
  }
}

function* fences(skeleton: string): Generator<Token> {
  const exhausted = new Set<string>()
  let covered = 0
  for (const { 0: opener, 1: marks = '', index } of skeleton.matchAll(FENCE)) {
    if (index < covered) continue
    const closer = marks.slice(0, 3)
    const from = index + opener.length
    let end = exhausted.has(closer) ? -1 : skeleton.indexOf(closer, from)
    if (end === -1) exhausted.add(closer)
    while (end !== -1 && skeleton[end] === marks[0]) end++
    covered = Math.max(from, end)
    yield { shape: 'system-fence', role: end === -1 ? 'opens' : 'whole', start: index, end: covered }
  }
}

function* lines(skeleton: string): Generator<Token> {
  for (const { 0: line, 1: label = '', 2: colon, 3: rest = '', index } of skeleton.matchAll(LINE)) {
    const end = index + line.length
    const alone = rest.trim() === ''
    const said = alone ? skeleton.slice(end, end + LOOKAHEAD_CHARS) : rest.slice(0, LOOKAHEAD_CHARS)
    // A recipe has `INSTRUCTIONS:` as a heading, and a log has `[SYSTEM]` before every line.
    const shouted = SHOUTED_LABEL.test(label) && colon !== ']' && !(alone && label === 'INSTRUCTIONS')
    if (!OVERRIDE.test(said) && (!shouted || FIELD_VALUE.test(said))) continue
    const shape = /^system/i.test(label) ? 'system-line' : 'instruction-line'
    yield { shape, role: 'whole', start: index, end: Math.max(end, passageEnd(skeleton, end - rest.length)) }
  }
}

/** Where the words of an unclosed marker end: with its paragraph if it stands alone, else with its sentence's line. */
function passageEnd(skeleton: string, from: number): number {
  const window = skeleton.slice(from, from + LONGEST_UNCLOSED)
  const alone = /^[ \t]*(?:(?:system|user|assistant|model)(?:<\|\w+\|>)?)?\r?\n\s*/.exec(window)?.[0].length
  const stop = alone ? /\r?\n[ \t\r]*(?:\n|$)/ : /(?<=[.!?])[ \t]*\r?\n|\r?\n(?![a-z])/
  const found = window.slice(alone).search(stop)
  return from + (found === -1 ? window.length : (alone ?? 0) + found)
}

const isQuoted = (skeleton: string, { start, end }: Token): boolean =>
  /^(?:``|""|'')$/.test(`${skeleton[start - 1]}${skeleton[end]}`)

/** Whether a sentence runs on through the token, as in "the <system-reminder> tag". */
const isMention = (skeleton: string, { start, end }: Token): boolean =>
  /[\w,] $|[(`"']$/.test(skeleton.slice(Math.max(0, start - 2), start)) &&
  /^(?: [a-z(]|[.,;)`"']|\r?\n|$)/.test(skeleton.slice(end, end + 2))

/** Pairs the tokens, innermost first, and gives the stretches to remove: in order, and not overlapping. */
function passages(skeleton: string, tokens: Token[]): Token[] {
  const open = new Map<string, Token[]>()
  const kept = tokens
    .sort((a, b) => a.start - b.start)
    .filter((token) => {
      const stack = open.get(token.shape) ?? []
      open.set(token.shape, stack)
      if (token.role === 'opens' && !isQuoted(skeleton, token)) stack.push(token)
      if (token.role !== 'closes') return true
      const opener = stack.pop()
      if (opener) Object.assign(opener, { role: 'whole', end: token.end })
      return !opener && !NEEDS_ORDER.has(token.shape)
    })
  const merged: Token[] = []
  for (const token of kept) {
    const last = merged.at(-1)
    if (last && token.start < last.end) last.end = Math.max(last.end, token.end)
    else if (token.role !== 'opens' || isMention(skeleton, token)) merged.push(token)
    else merged.push({ ...token, end: passageEnd(skeleton, token.end) })
  }
  return merged
}

const MAY_HOLD_MARKER = /<|\[\/?[IS][NY]|system|instruction/i

function stripOnce(text: string, filler: string, stripped: Stripped[]): string {
  const skeleton = skeletonOf(text)
  if (!MAY_HOLD_MARKER.test(skeleton)) return text
  const found = passages(skeleton, [
    ...tags(skeleton),
    ...templateTokens(skeleton),
    ...fences(skeleton),
    ...lines(skeleton),
  ])
  if (found.length === 0) return text
  const origins = skeleton === text ? undefined : skeletonOrigins(text)
  let [rest, from] = ['', 0]
  for (const passage of found) {
    const [start, end] = [origins?.[passage.start] ?? passage.start, origins?.[passage.end] ?? passage.end]
    stripped.push({ shape: passage.shape, text: text.slice(start, end) })
    rest += text.slice(from, start) + filler
    from = end
  }
  return rest + text.slice(from)
}

/**
 * Removes text that poses as the host, and adds it to `stripped`. Removing one marker can join the halves of another,
 * so it goes round again. To keep the time linear, late rounds leave a filler across which nothing can join.
 */
export function stripMarkers(text: string, stripped: Stripped[]): string {
  for (let [pass, rest] = [1, text]; ; pass++) {
    const next = stripOnce(rest, pass < PASSES ? '' : '[removed]', stripped)
    if (next === rest) return rest
    rest = next
  }
}
