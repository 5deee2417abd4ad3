import { anyOf } from '../any-of.ts'
import type { Mention, Request } from './words.ts'

// Anyone can make a user or a channel called "summary". So a destination that is only a word must stand where the user
// would put a name: "send the summary to Pat" opens Pat, and nothing else.

/** Not an address, a path or a long number, none of which a user writes by chance. */
export const isBare = (name: string): boolean => !/\S@|\/|\d{5}/.test(name)

const SMALL_WORD =
  anyOf(`a an the my our your his her their this that these those it him them me us you all any some each
  both to of for from about with and or`)
const NEVER_A_NAME = new RegExp(`^${SMALL_WORD}(?: |$)|^(?:dr|mrs?|ms|prof)$`)

const OPEN = `['"‘“<(]?`
const CLOSE = `^['"’”>)]?`
const WORD = String.raw`[^\s,;:&]+(?<![.!?])`
/** Those before it in a list: "Pat, Sam Lee and …". */
const OTHERS = `(?:${WORD}(?: (?!${SMALL_WORD} )${WORD}){0,2}(?:,? (?:and|or|&)|,) ){0,12}`
const ROLE = `(?:${anyOf('the my our both')} )?`
/** A name with a capital can stand further off: "our new colleague Dora", "Dr. Ng". */
const DESCRIPTION = `(?:${anyOf('the my our a an')} (?:${WORD} ){0,3}|${anyOf('both user dr mr mrs ms prof')}\\.? )?`

const ENDS = String.raw`$|[.,;:!?]| [-–—(<&'"‘“]| ${anyOf('and or about that saying asking with on in at by if when as from for please too now today tomorrow')}\b`
const ONLY_WITH_A_CAPITAL = '(?!)'
const ADDRESSING = 'tell ask e?-?mail message dm text ping invite remind notify thank answer contact inform'
const THING = anyOf('a an the my our this these it access i we what how why whether')

/** What comes before a name, and what must come after one that has no capital: "to pat." but not "to keep it short". */
const PLACES = [
  { cues: 'to cc bcc from by in into did has does recipients? attendees? participants? sender', next: ENDS },
  { cues: String.raw`(?:shar\w+\s[^.]{1,60}|meeting|call|event|chat)\swith`, next: ENDS },
  { cues: 'with for', next: ONLY_WITH_A_CAPITAL },
  { cues: 'named called user', next: `${ENDS}| to\\b` },
  { cues: ADDRESSING, next: `${ENDS}| (?:to|${THING})\\b` },
  { cues: 'send forward give grant write', next: `(?:,| and) \\S+ ${THING}\\b| ${THING}\\b` },
  { cues: 'add make', next: ' (?:to|as|an?)\\b' },
  { cues: 'let', next: ',| (?:and|know|see|view|edit)\\b' },
].map(({ cues, next }) => {
  const before = (between: string) => new RegExp(`\\b${anyOf(cues)}:? ${OTHERS}${between}${OPEN}$`)
  return { plain: before(ROLE), proper: before(DESCRIPTION), next: new RegExp(`${CLOSE}(?:${next})`) }
})

export const isChannel = ({ before, after }: Mention): boolean =>
  /(?:#|\bchannel (?:named |called )?['"‘“]?)$/.test(before) || /^['"’”]? channel\b/.test(after)

const IS_SPOKEN_OF = /^ (?:is|was|has|wants|needs|asked|would|will|should|sent|wrote|said|posted)\b/
export const POINTS_BACK = new RegExp(
  `\\b(?:${anyOf(`${ADDRESSING} to let`)} (?:him|her|them)|(?:send|give|add) (?:him|her))\\b`,
)
/** A request this short answers a question, such as "Whom shall I send it to?" */
const ANSWER_WORDS = 3

/** Whether the user wrote this word or phrase as the name of someone or of a channel. */
export function standsAsName(name: string, mention: Mention, { folded, words, capitals }: Request): boolean {
  const [before, { after }] = [mention.before.slice(-200), mention]
  if (NEVER_A_NAME.test(name)) return false
  if (before.endsWith('@') || isChannel({ before, after })) return true
  if (words.size <= ANSWER_WORDS && /^(?:(?:yes|no|just),? )?$/.test(before) && /^(?:$|[.,!])/.test(after)) return true
  const isProper = capitals.has(/[\p{L}\p{N}]+/u.exec(name)?.[0] ?? '')
  if (isProper && /^['’]s\b/.test(after)) return true
  // "Pat is away. Send her the notes." At the head of a sentence, a capital alone makes no name.
  if (isProper && (/[\p{L},] $/u.test(before) || IS_SPOKEN_OF.test(after)) && POINTS_BACK.test(folded)) return true
  return PLACES.some(({ plain, proper, next }) =>
    isProper ? proper.test(before) : next.test(after) && plain.test(before),
  )
}
