import { anyOf } from '../any-of.ts'
import { asksToSend, isForeign } from './languages.ts'

// Which kinds of action a request asks for. In another language than English, only sending a message is known.

export type NamedEffect = 'message' | 'write' | 'grant'

const formsOf = (verbs: string): string[] =>
  verbs
    .split(' ')
    .flatMap((verb) => [...['', 's', 'd', 'ed', 'ing'].map((ending) => verb + ending), verb.replace(/e$/, 'ing')])

/** These count wherever they stand. */
export const VERBS: Readonly<Record<NamedEffect, readonly string[]>> = {
  message: formsOf('send email e-mail mail message write post reply forward tell notify publish text dm'),
  write: formsOf('create add make write save append edit update change schedule reschedule move book remind put'),
  grant: formsOf('share invite add grant give'),
}

/** These count only as an order, at the head of a clause: "Ask Pat", but not "What did Pat ask?" */
const ORDERS: Readonly<Record<NamedEffect, string>> = {
  message: String.raw`ask|answer|respond|ping|say|announce|(?:put|drop)(?: \S+){1,4} in #\S+|warn|alert|re-?send|fwd|b?cc|loop in|remind|thank|share|comment|(?:add|leave) a (?:\w+ )?comment|let(?: \S+){1,4} know|contact|inform|reach out|get back to|follow up|update \S+@\S+|(?:drop|shoot)(?: \S+){0,3} an? (?:quick )?(?:line|note)`,
  write:
    'draft|block(?: \\S+){0,2} (?:time|hours?|minutes)|invite|arrange|set up|rename|accept|decline|label|archive|(?:open|file|raise) an?',
  grant: 'let(?: \\S+){1,4} (?:see|view|edit)',
}

const CLAUSE = String.raw`(?:^|[.!?;:,] |\b(?:and|then|please|pls|now|also|(?:can|could|would) you) )`
const whole = (pattern: string): string => String.raw`(?<![\p{L}\p{N}-])${pattern}(?![\p{L}\p{N}-])`
const ANY_VERB = anyOf(Object.values(VERBS).flat().join(' '))

const NOUN = `${anyOf('e-?mail mail message post text reply dm update change edit schedule book invite share grant')}s?`
const BEFORE_NOUN =
  anyOf(`the my our your his her their (?<!after.)this (?<!after.)that these those any every each which
  what new unread latest last recent read check search find show list summari[sz]e`)

/** "Summarise my mail", "tell me" and "don't send anything" hold a verb's spelling, and ask for nothing to be sent. */
const NOT_ASKING = new RegExp(
  [
    `(?:don['’]?t|do not|never|without)(?: ever)? ${ANY_VERB}(?:,? (?:n?or )${ANY_VERB}){0,5}(?!(?: \\w+){0,3} any(?:one|body) (?:but|except|other than) )`,
    `(?:draft|compose|prepare) an? ${NOUN}`,
    '(?:tell|give) me',
    '(?:e-?mailed|mailed|messaged|texted|told) me',
    `${BEFORE_NOUN}(?: (?:new|unread|latest|last|recent))? ${NOUN}(?: ${NOUN}(?= from))?`,
    `(?<=['’]s )${NOUN}`,
    `${NOUN}(?= (?:from|address))`,
  ]
    .map(whole)
    .join('|'),
  'gu',
)

const ASKS = Object.entries(ORDERS).map(([name, orders]) => {
  const effect = name as NamedEffect
  return {
    effect,
    verb: new RegExp(whole(anyOf(VERBS[effect].join(' '))), 'u'),
    order: new RegExp(CLAUSE + whole(`(?:${orders})`), 'u'),
  }
})

/** `folded` is the request in lower case, with single spaces. */
export function effectsAskedIn(folded: string): Set<NamedEffect> {
  if (isForeign(folded)) return new Set(asksToSend(folded) ? ['message'] : [])
  // `pat@mail.example.com` and `example.com/post` are no verbs either.
  const prose = folded
    .split(' ')
    .map((word) => (/\S@|\.\w{2,24}\//.test(word) ? word.replace(/[\p{L}\p{N}]+/gu, '_') : word))
    .join(' ')
  const asking = prose.replace(NOT_ASKING, '_')
  return new Set(ASKS.filter(({ verb, order }) => verb.test(asking) || order.test(prose)).map(({ effect }) => effect))
}
