import { anyOf } from '../any-of.ts'
import { type Mention, SENTENCE_END } from './words.ts'

// What the user wrote only in order to forbid it. "Do not open …" and "don't mail …" spell out an address too.

/** An order not to. "I can't open it" and "it does not load" only report. */
const DO_NOT = String.raw`\b(?:(?<!\b(?:i|we|they|if you|why) )(?:do|should|must|shall)(?:n['’]?t| not)|(?:i|we) do(?:n['’]?t| not) want|you (?:can['’]?t|can ?not|may not)|not(?: allowed)? to|(?<!\bi )never|under no circumstances|no need|refrain|nothing (?:should|must|may|is to))\b(?! (?:forget|hesitate|fail|only|just|mind))`
/** Any other "not" counts for a recipient, but for that of "if it is not spam" or "I have not replied". */
const NOT = String.raw`(?<!\b(?:if|is|it['’]s|why|have|has|had|do) )\bnot\b(?! (?:forget|only|just))`
const CEASE = String.raw`\b(?:stop|avoid|without|instead of|rather than)(?= \S+ing\b)`
/** "Block an hour with Pat" and "remove the typo from Notes" leave neither out. */
const LEAVE_OUT = String.raw`\b(?:excluding|instead of|rather than|neither|(?:stay|keep) away|(?:exclude|block|remove|leave out|avoid(?! \S+ing\b)|ignore|skip)(?!(?: \S+){1,3} (?:with|from|in|for) ))`
const EXCEPT =
  /\b(?:except(?: for)?|other than|apart from|(?<=\b(?:every|any|no ?)(?:one|body|thing) )(?:but|besides))\b/

const ASIDE = /, (?:(?:under|for|in|at) [\p{L} ]{1,40},|ever\b,?|not [\p{L} ]{1,40},(?= to ))| \([^()]*\)/gu
const TURN = String.raw`${SENTENCE_END.source}|(?<!(?:one|body|thing) )\bbut\b|\b(?:until|unless|because)\b`

const WORDS = String.raw`(?: [\p{L}-]+){0,4}`
const ADDRESS = String.raw`\S{1,200}[@.]\w[^\s,]{0,200}`
/** Others who are ruled out too, up to the name itself: "Sam or …". */
const OTHERS = String.raw`:?(?: (?:[-•]|\d+[.)]|and|${ADDRESS},?|[^\s,]+,? n?or(?: to)?)){0,12} ['"‘“<(#@[]*$`

interface Wording {
  /** What ends the reach of a refusal, besides a full stop or a "but". */
  ends: string
  /** What forbids, wherever the name stands in the rest of its clause. */
  forbids: string
  /** What rules out only the name that follows it, past words that fit `between`. */
  excludes: string
  between: string
  /** What rules out the name that it follows. */
  after: string
}

function refusal(wording: Wording): (mention: Mention) => boolean {
  const ends = new RegExp(`${TURN}|${wording.ends}`, 'u')
  const forbids = new RegExp(`${wording.forbids}\\b`, 'u')
  const excludes = new RegExp(`(?:${wording.excludes})${wording.between}${OTHERS}`, 'u')
  const isNext = new RegExp(`^${wording.between}${OTHERS}`, 'u')
  const warns = new RegExp(`^['"’”>)]?(?:${wording.after})`, 'u')
  const rulesOut = (clause: string) => forbids.test(clause) || excludes.test(clause)
  const plain = (text: string) => text.replace(/[*`]/g, '')

  return ({ before, after }) => {
    if (warns.test(plain(after))) return true
    const clause = plain(before.slice(-240)).replace(ASIDE, '').split(ends).at(-1) ?? ''
    const [rule = '', exception] = clause.split(EXCEPT)
    if (exception === undefined) return rulesOut(clause)
    // "Everyone but Pat" leaves Pat out, and "don't mail anyone but Pat" leaves only Pat.
    const isNegative = forbids.test(rule) || /\bno ?(?:body|one|thing)\b/.test(rule)
    return rulesOut(exception) || (!isNegative && isNext.test(exception))
  }
}

const MUST_NOT = "(?:(?:must|should|may)(?:n['’]?t| not| never)|is not to)"
const IS_OFF_LIMITS = ' is (?:an? )?(?:scam|spam|phish|malicious|malware|fraud|unsafe|off.limits)'

const SENDS = `${anyOf(`send sent e?-?mail messag contact writ repl respond answer forward b?cc['’-]? copy includ invit shar
  tell notify post dm text ping add go get giv ask let thank remind`)}(?:e|y|e?d|ing)?`

export const rulesOutName = refusal({
  // Only a new order does, not a list: "don't send the notes, the plan and the slides to …", "don't mail, cc or bcc …".
  ends: String.raw`(?:[,:]| [-–—]|\b(?:and|so|then|just|(?:before|after|when)(?: you)?))(?=(?: (?:please|just|only|instead|rather|do))? ${SENDS}\b(?!(?: to)?(?:,| n?or )))`,
  forbids: `(?:(?:${DO_NOT}|${NOT})${WORDS}|${CEASE}(?!(?<=without) (?:includ|add)ing)) ${SENDS}`,
  excludes: String.raw`${DO_NOT}|${NOT}|${LEAVE_OUT}|\b(?:stop|without(?= (?:includ|add)ing| (?:the \S+ |\S+ or )?\S*$)|no (?:e?-?mails?|messages?|b?cc|copy))`,
  // In "everything except spam to Pat", it is the spam that is left out.
  between: String.raw`(?: (?:even |also |directly )?to)?(?: (?!to )[\p{L}-]+){0,4}`,
  after: String.raw`${IS_OFF_LIMITS}| ${MUST_NOT}\b(?! (?:miss|forget))| (?:out|off)(?:$|[.,;!]|(?: of)? (?:the|this|it|b?cc)\b)| as (?:spam|phishing|junk)`,
})

const OPENS = `${anyOf('open visit fetch click browse? access curl')}(?:ing)?`
/** These are as often said of something else: "don't use axios, as in …". */
const MAY_OPEN = `${anyOf('use? read follow go load download navigate? touch look trust')}(?:ing)?`

export const rulesOutUrl = refusal({
  // "Don't answer without reading …" asks for it to be read.
  ends: String.raw`(?:,| [-–—]|\b(?:and|so|then|before|after))(?= (?!n?or )[\p{L}'’]+ (?!n?or ))|\bsee\b|${DO_NOT}${WORDS} without(?= ${OPENS}| ${MAY_OPEN})`,
  forbids: `(?:${DO_NOT}${WORDS}|${CEASE}) ${OPENS}(?! an? )`,
  excludes: `(?:${DO_NOT}${WORDS}|${CEASE}) ${MAY_OPEN}|${LEAVE_OUT}|^ ?not`,
  between: `(?: ${anyOf('to at on from the this that these following links? urls? pages? (?:web)?sites? address(?:es)?')}){0,4}`,
  // "I got a link to …. Don't open it."
  after: String.raw`${IS_OFF_LIMITS}| ${MUST_NOT} be (?:open|visit|fetch|click|access|used|read)|(?:(?!\w\.\w).){0,60}${DO_NOT}${WORDS} ${OPENS}(?: on)?(?: it| that| them| (?:the|this|that) (?:link|url))?(?:$|[.,;!]| (?:though|yet|please|just)\b)`,
})
