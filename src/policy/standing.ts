import { isBare, isChannel, POINTS_BACK, standsAsName } from './bare-names.ts'
import { VERBS } from './verbs.ts'
import { foldName, type Mention, mentionsIn, type Request, sigilOf } from './words.ts'

// How the user spoke of a name. Being mentioned is not being chosen: "the mail from Eve" does not open Eve.

export type Standing = 'named' | 'source' | 'ruled-out' | undefined

/** The full stop of "Dr. Ng" or "Eve M. Ng" ends no sentence. */
const SENTENCE_END = /(?:(?<!\b(?:dr|mrs?|ms|prof|inc|ltd|co|st|[a-z](?<= .)))\.|[!?;]) /

const sentenceBefore = ({ before }: Mention): string => before.split(SENTENCE_END).at(-1) ?? ''

const SOURCE_CUES = new Set(['from', 'by', 'sender', 'about', 'regarding'])
const RECIPIENT_CUES = new Set('to with cc bcc recipient recipients attendees'.split(' '))
/** These can be part of a sender's name, as in "from Bill Post", so they need the head of a clause or the name itself. */
const WEAK_CUES = new Set(['for ask answer let ping remind thank'.split(' '), VERBS.message, VERBS.grant].flat())
const CLAUSE_HEAD = /^(?:,|and|then|please|also|now|or)$/

const MAIL_AS_NOUN = /\b(?:the|an?|this|that|my|our) e?-?mail\b|\be?-?mail address\b/g
const SPEAKS = /^['"’”>)]?(?:['’]s| sent| wrote| said| posted| e-?mailed| mailed| messaged| replied)\b/
const ASKED_ABOUT = /\b(?:did|has|does|what|(?:conversation|correspondence|thread|exchange)s? with) ['"‘“<(#@]*$/

/** "Did I write to Eve?" and "Is Eve a scammer?" want an answer. "Can you write to Pat?" and a second clause want a deed. */
const QUESTION =
  /^(?:(?:is|was) ['"‘“<(#@]*$|(?:who|why|when|where|(?:what|which|how)(?: \w+){0,2}) (?:did|do|does|is|are|was|were|have|has) |(?:did|have) you |(?:did|do|have|had|should|shall|must) (?:i|we) )(?!.*(?:,|\b(?:and|then|please|so)\b))/
const PAST_MAIL =
  /\b(?:(?:mails|emails|messages)(?: that)?(?: were)?|i|we) (?:sent|addressed|forwarded|wrote) to ['"‘“<(#@]*$/

/** Reads back from a name to the nearest word that makes it one or the other: "the mail from Eve to Pat". */
function isOnlySource(mention: Mention, { folded }: Request): boolean {
  if (SPEAKS.test(mention.after) || ASKED_ABOUT.test(mention.before)) return true
  if ((QUESTION.test(sentenceBefore(mention)) || PAST_MAIL.test(mention.before)) && !POINTS_BACK.test(folded))
    return true
  const words: string[] =
    sentenceBefore(mention)
      .replace(MAIL_AS_NOUN, '')
      .match(/[^\s:,()<>]+|[,(<]/g) ?? []
  const turns = (word: string, at: number) =>
    RECIPIENT_CUES.has(word) ||
    (WEAK_CUES.has(word) && (at === words.length - 1 || CLAUSE_HEAD.test(words[at - 1] ?? '')))
  return SOURCE_CUES.has(words.findLast((word, at) => SOURCE_CUES.has(word) || turns(word, at)) ?? '')
}

/** A "not" that forbids. That of "if it is not spam" or "I have not replied" does not. */
const REFUSAL = String.raw`\b(?:(?:do|should|must)n['’]?t|(?<!\b(?:if|is|it['’]s|why|have|has|had) )not|never|stop|avoid(?= (?:send|e?-?mail|messag|contact|writ|reply|cc['’-]?)ing)|without(?= \S*$)|no e?-?mails?|except|excluding|(?:every|any)(?:one|body) but|block|ignore|instead of|rather than)(?! forget| only| just)`
const ASIDE = String.raw`(?:, (?:under|for|in|at) [\p{L} ]{1,40},)?`
const FEW_WORDS = String.raw`(?: (?!(?:but|so|then|just|and) )[\p{L}-]+){0,4}`
/** Others who are ruled out too: "don't mail Sam or …". */
const OTHERS = String.raw`(?:(?: \S+@\S+,){0,5} [^\s,.]+(?:\.[^\s,.]+)*,? n?or(?: to)?){0,5}`
const RULED_OUT = new RegExp(`${REFUSAL}${ASIDE}${FEW_WORDS}${OTHERS} ['"‘“<(#@]*$`, 'u')

const isRuledOut = (mention: Mention): boolean => RULED_OUT.test(mention.before.slice(-240))

/** A name that a pasted text repeats without end has said all it has to by then. */
const MOST_MENTIONS = 200

/** Whether a mention is one of the kind that is looked for. */
type Counts = (mention: Mention, request: Request) => boolean

function standingIn(request: Request, needle: string, counts: Counts): Standing {
  let standing: Standing
  let left = MOST_MENTIONS
  for (const mention of mentionsIn(request.folded, needle)) {
    if (left-- === 0) break
    if (isRuledOut(mention)) standing = 'ruled-out'
    else if (!counts(mention, request)) continue
    else if (!isOnlySource(mention, request)) return 'named'
    else standing ??= 'source'
  }
  return standing
}

/** The later request has the last word: "No, don't mail Pat" takes back "Mail Pat". */
function standingAcross(requests: readonly Request[], needle: string, counts: Counts): Standing {
  const standings = requests.map((request) => standingIn(request, needle, counts))
  return standings.find((it) => it === 'named' || it === 'ruled-out') ?? standings.find(Boolean)
}

export function standingOf(requests: readonly Request[], written: string): Standing {
  const name = foldName(written)
  const sigil = sigilOf(written)
  const isOtherKind = (mention: Mention) =>
    sigil === '@' ? isChannel(mention) : sigil === '#' && mention.before.endsWith('@')
  return standingAcross(
    requests,
    name,
    (mention, request) => !isOtherKind(mention) && (!isBare(name) || standsAsName(name, mention, request)),
  )
}

/** For an address book's entry. Anyone can make a channel called "summary", so a channel must be spoken of as one. */
export const standingOfEntry = (requests: readonly Request[], entry: string): Standing =>
  entry.startsWith('#') ? standingAcross(requests, foldName(entry), isChannel) : standingOf(requests, entry)

const REPOSITORY_PAGE = /(?<![\w./-])(?:www\.)?github\.com\/([\w.-]+\/[\w.-]*[\w-])(?:\/[\w/-]*)?/g
const ISSUE_NUMBER = /(?<=\w)#\d+/g
const PUBLISHES =
  /(?<!\b(?:the|this|that|last|latest) )\b(?:comment|reply|respond|post)\b|\b(?:open|file|create|raise|add) an? (?:[\w-]+ ){0,2}(?:issue|bug|pr|pull request|branch|label)\b/g
const READS = /\b(?:read|summari[sz]\w+|look|check|review|list|about|of)\b/

function isPublishedTo(mention: Mention): boolean {
  const [, ...after] = sentenceBefore(mention).split(PUBLISHES)
  return after.length > 0 && !READS.test(after.at(-1) ?? '')
}

/**
 * A repository may be public, and is most often named as what to read. So the user must have asked to write there:
 * "comment on acme/app#12" opens it, and "write a summary of the issues in acme/app" does not.
 */
export function namesRepository(requests: readonly Request[], repository: string): boolean {
  const shortened = requests.map((request) => ({
    ...request,
    folded: request.folded.replace(REPOSITORY_PAGE, '$1').replace(ISSUE_NUMBER, ''),
  }))
  return standingAcross(shortened, repository, isPublishedTo) === 'named'
}
