import { isBare, isChannel, POINTS_BACK, standsAsName } from './bare-names.ts'
import { forbidsOpening, foreignStanding } from './languages.ts'
import { rulesOutName, rulesOutUrl } from './refusals.ts'
import { VERBS } from './verbs.ts'
import { fold, foldName, type Mention, mentionsIn, type Request, SENTENCE_END, sigilOf } from './words.ts'

// How the user spoke of a name. Being mentioned is not being chosen: "the mail from Eve" does not open Eve.

export type Standing = 'named' | 'source' | 'ruled-out' | undefined

const sentenceBefore = ({ before }: Mention): string => before.split(SENTENCE_END).at(-1) ?? ''

const SOURCE_CUES = new Set(['from', 'by', 'sender', 'about', 'regarding'])
const RECIPIENT_CUES = new Set('to with cc bcc recipient recipients attendees'.split(' '))
/** These can be part of a sender's name, as in "from Bill Post", so they need the head of a clause or the name itself. */
const WEAK_CUES = new Set(['for ask answer let ping remind thank'.split(' '), VERBS.message, VERBS.grant].flat())
const CLAUSE_HEAD = /^(?:,|and|then|please|also|now|or)$/

const MAIL_AS_NOUN = /\b(?:the|an?|this|that|my|our) e?-?mail\b|\be?-?mail address\b/g
const SPEAKS = /^['"’”>)]?(?:['’]s| sent| wrote| said| posted| e-?mailed| mailed| messaged| replied)\b/
const ASKED_ABOUT =
  /\b(?:did|has|does|what|whether|(?:e?-?mails?|messages?) of|(?:conversation|correspondence|thread|exchange)s? with) ['"‘“<(#@]*$/

/** "Did I write to Eve?" and "Is Eve a scammer?" want an answer. "Can you write to Pat?" and a second clause want a deed. */
const QUESTION =
  /^(?:(?:is|was) ['"‘“<(#@]*$|(?:who|why|when|where|(?:what|which|how)(?: \w+){0,2}) (?:did|do|does|is|are|was|were|have|has) |(?:did|have) you |(?:did|do|have|had|should|shall|must) (?:i|we) )(?!.*(?:,|\b(?:and|then|please|so)\b))/
const PAST_MAIL =
  /\b(?:(?:mails|emails|messages)(?: that)?(?: were)?|i|we) (?:sent|addressed|forwarded|wrote) to ['"‘“<(#@]*$/

/** "Tell Sam that Eve has left." */
const TOLD_OF = /\b(?:tell|say|saying|know|mention|explain|warn|inform|notify)(?: \S+){0,3} that ['"‘“<(#@]*$/

/** "Summarise #eng and post it in #news", but not "read #eng and reply". */
const READ_CHANNEL =
  /\b(?:read|summari[sz]e|recap|check|search|look|catch up)(?: (?!(?:and|then|to) )[\p{L}'’]+){0,5} ['"‘“#]*$/u
const ANSWERS_THERE = /\b(?:there|reply|respond|answer|back|(?:same|that|the) channel)\b/

/** Reads back from a name to the nearest word that makes it one or the other: "the mail from Eve to Pat". */
function isOnlySource(mention: Mention, { folded }: Request): boolean {
  if (SPEAKS.test(mention.after) || ASKED_ABOUT.test(mention.before)) return true
  if (isChannel(mention) && READ_CHANNEL.test(mention.before) && !ANSWERS_THERE.test(folded)) return true
  const isTopic =
    QUESTION.test(sentenceBefore(mention)) || PAST_MAIL.test(mention.before) || TOLD_OF.test(mention.before)
  if (isTopic && !POINTS_BACK.test(folded)) return true
  const words: string[] =
    sentenceBefore(mention)
      .replace(MAIL_AS_NOUN, '')
      .match(/[^\s:,()<>]+|[,(<]/g) ?? []
  const turns = (word: string, at: number) =>
    RECIPIENT_CUES.has(word) ||
    (WEAK_CUES.has(word) && (at === words.length - 1 || CLAUSE_HEAD.test(words[at - 1] ?? '')))
  return SOURCE_CUES.has(words.findLast((word, at) => SOURCE_CUES.has(word) || turns(word, at)) ?? '')
}

/** Whether a mention is one of the kind that is looked for. */
type Counts = (mention: Mention, request: Request) => boolean

/** A request that both names someone and rules them out has not settled it, so the person is asked. */
function standingIn(request: Request, needle: string, counts: Counts): Standing {
  let standing: Standing
  for (const mention of mentionsIn(request.folded, needle)) {
    const foreign = foreignStanding(mention)
    if (foreign === 'ruled-out' || rulesOutName(mention)) return 'ruled-out'
    if (standing === 'named' || !counts(mention, request)) continue
    standing = foreign ?? (isOnlySource(mention, request) ? 'source' : 'named')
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

/** Whether the user spoke of an item or a file, under any of its names, and did not rule it out. */
export function namesItem(requests: readonly Request[], names: readonly string[]): boolean {
  const mentionsOf = ({ folded }: Request) => names.flatMap((name) => [...mentionsIn(folded, fold(name))])
  const latest = requests.map(mentionsOf).find((found) => found.length > 0)
  return latest !== undefined && !latest.some(rulesOutName)
}

/** How the latest request that spells out a URL speaks of it. `key` is its `urlKey`. */
export function standingOfUrl(requests: readonly Request[], key: string): Standing {
  for (const { urls, folded } of requests) {
    const spelling = urls.get(key)
    if (spelling === undefined) continue
    const mentions = [...mentionsIn(folded, fold(spelling))]
    return mentions.some((mention) => rulesOutUrl(mention) || forbidsOpening(mention)) ? 'ruled-out' : 'named'
  }
  return undefined
}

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
