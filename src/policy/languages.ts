import { anyOf } from '../any-of.ts'
import type { Mention } from './words.ts'

// Requests that are not in English. Less is understood of them, so a recipient must stand right after "to" or the verb.

interface Language {
  /** Orders and infinitives only, so that "did I send" is none. */
  sends: string
  opens: string
  not: string
  /** What makes it no order: "should I write to …?", "the mail that was sent to …". `_` is the address. */
  wonders: string
  /** What stands before a recipient, or in Japanese and Korean after one. */
  to: string
}

const SPACED: Record<string, Language> = {
  dutch: {
    sends: '(?:ver|door)?(?:stuur|sturen) mailen schrijf antwoord',
    opens: 'open(?:en)? bezoek klik',
    not: 'niet niets geen nooit behalve',
    wonders: '^(?:moet|zal|heb)\\sik',
    to: 'naar aan',
  },
  french: {
    sends: 'envoie envoye[rz] transf[èé]rez? transférer écris écrivez écrire réponds répondez répondre',
    opens: 'ouvre ouvrez ouvrir visite[rz]? clique[rz]? consulte[rz]?',
    not: "ne n(?=['’]) pas jamais rien aucun sauf sans",
    wonders: '(?:dois|devrais|ai)-je faut-il',
    to: 'à',
  },
  german: {
    sends: '(?:ver)?schick(?:e|en)? senden? schreib(?:e|en)? antworten? leite weiterleiten',
    opens: 'öffnen? besuchen? klick(?:e|en)? aufrufen ruf',
    not: 'nichts? kein(?:e[mnrs]?|esfalls)? nie(?:mals)? außer ohne statt',
    wonders: '^(?:soll|sollte|muss|habe?)\\sich',
    to: 'an',
  },
  italian: {
    sends: '(?:invia|manda|inoltra)(?:re|l[aeio])? scrivi rispondi',
    opens: 'apri(?:re)? visita(?:re)? clicca(?:re)?',
    not: 'non mai nessuna? tranne senza',
    wonders: '^devo ^dovrei',
    to: 'ad?',
  },
  portuguese: {
    sends: 'envi(?:e|ar?) mand(?:e|ar?) encaminh(?:e|ar?) escreva responda',
    opens: 'abra abrir acess(?:e|ar) visit(?:e|ar) clique',
    not: 'não nunca nenhuma? exceto sem',
    wonders: '^devo ^deveria',
    to: 'para pra ao?',
  },
  russian: {
    sends: '(?:отправь|перешли|пошли|напиши|ответь)(?:те)? отправить переслать',
    opens: '(?:открывай|переходи|заходи)(?:те)? открывать переходить',
    not: 'не нельзя никогда кроме',
    wonders: '(?:стоит|нужно|надо)\\sли',
    to: 'на(?:\\sадрес|\\sпочту)?',
  },
  spanish: {
    sends: '(?:re)?env[ií](?:a|ar|es?)(?:l[aeo])? m[aá]nd(?:a|ar|es?)(?:l[aeo])? escr[ií]be(?:le)? responde',
    opens: 'abras? abrir visit(?:es?|ar) entres',
    not: 'no nunca nada ningún excepto salvo sin',
    wonders: '^¿?(?:debo|debería)',
    to: 'al?',
  },
}

const UNSPACED: Record<string, Language> = {
  chinese: {
    sends: '(?<![已曾])[发發寄](?![来來现現过過了的]) 回复 回覆',
    opens: '打开 打開 访问 訪問 点击 點擊',
    not: '不 别 別 勿 没 沒 禁止 除了',
    wonders: '是否 _\\s?的(?![邮郵]箱)',
    to: '给 給 到 至',
  },
  japanese: {
    sends: '送って (?:送信|転送|返信|メール)して',
    opens: '開か 開け アクセス',
    not: 'ない 禁止 以外',
    wonders: 'べき 送ってきた',
    to: 'に へ 宛',
  },
  korean: {
    sends: '보내\\s?[줘주] (?:전달|전송|답장)해',
    opens: '열지 접속 방문',
    not: '마세요 지\\s?마 말고 금지',
    wonders: '해야\\s?[할하]',
    to: '에게 한테 께 으?로',
  },
}

const asWord = (words: string): string => `(?<!\\p{L})${anyOf(words)}(?!\\p{L})`

/** Those before it in a list, and the name that an address in brackets belongs to. */
const OTHERS = String.raw`:? ?(?:\S+@\S+ (?:\p{L}{1,3} )?){0,8}(?:(?:\p{L}+ ){1,3}[<(]|[<'"«#@])?$`

const compiled = (languages: Record<string, Language>, pattern: (words: string) => string) =>
  Object.entries(languages).map(([name, { sends, opens, not, wonders, to }]) => {
    const regex = (source: string) => new RegExp(source, 'u')
    const follows = name === 'japanese' || name === 'korean'
    const place = regex(follows ? `^ ?${anyOf(to)}` : `(?:${pattern(to)}|${pattern(sends)})${OTHERS}`)
    return {
      sends: regex(pattern(sends)),
      opens: regex(pattern(opens)),
      not: regex(pattern(not)),
      wonders: regex(pattern(wonders)),
      addresses: ({ before, after }: Mention) => place.test(follows ? after : before),
    }
  })

let known: ReturnType<typeof compiled> | undefined
const languages = () => (known ??= [...compiled(SPACED, asWord), ...compiled(UNSPACED, anyOf)])

const FROM = 'de du del di da von van från fra od от'
const ENGLISH_WORD = asWord(
  "the to and my our your it this that these with for from about at on please pls you them him her not don['’]?t " +
    'then can what who does did know regarding recipient summary summari[sz]e read translate ' +
    'send tell reply forward fwd notify inform remind thank answer respond write create add share invite give ' +
    '(?:re)?schedule book make put save append rename',
)
/** Other languages borrow these as nouns, so they are English only at the head of a clause. */
const BORROWED = 'e?-?mail message text dm post ask b?cc ping contact update edit change move draft accept archive'
const ENGLISH_ORDER = `(?:^|[.!?;,] )(?:(?:ok|okay|yes|no|now|also|just) )?${anyOf(BORROWED)} (?!${asWord(FROM)})`
const ENGLISH = new RegExp(`${ENGLISH_WORD}|${ENGLISH_ORDER}`, 'u')
/** English has these too, in "Jan van Dijk", "no rush" or a quotation. */
const MAY_BE_FOREIGN = new RegExp(
  `${asWord(`${FROM} le la les un une der die das den el los il het non?`)}|[^\\P{L}\\p{Script=Latin}]`,
  'u',
)

const withoutAddresses = (text: string): string => text.replace(/(?<![!-~])[!-~]*?\w[@.]\w[!-~]*/g, '_')

/** Whether folded text is in another language, where "mail" and "message" are borrowed nouns. */
export function isForeign(folded: string, context = folded): boolean {
  const prose = withoutAddresses(folded)
  if (ENGLISH.test(prose)) return false
  const telling = prose.replace(/\bnon?\b/g, '')
  if (languages().some(({ sends, not }) => sends.test(telling) || not.test(telling))) return true
  return MAY_BE_FOREIGN.test(prose) && !ENGLISH.test(withoutAddresses(context))
}

export const asksToSend = (folded: string): boolean => languages().some(({ sends }) => sends.test(folded))

const FULL_STOP = /[.!?;](?: |$)|[。！？；]/
const CLAUSE_END = /[.!?;,](?: |$)|[。！？；，]/

function within(end: RegExp, { before, after }: Mention): Mention & { text: string } {
  const around = { before: before.split(end).at(-1) ?? '', after: after.split(end)[0] ?? '' }
  return { ...around, text: `${around.before}_${around.after}` }
}

/** How a sentence in another language speaks of an address. Nothing, if the sentence is English. */
export function foreignStanding(mention: Mention): 'named' | 'source' | 'ruled-out' | undefined {
  const sentence = within(FULL_STOP, mention)
  if (!isForeign(sentence.text, `${mention.before}_${mention.after}`)) return undefined
  const prose = withoutAddresses(sentence.text)
  const spoken = languages().filter(({ sends }) => sends.test(prose))
  if ((spoken.length > 0 ? spoken : languages()).some(({ not }) => not.test(prose))) return 'ruled-out'
  if (spoken.some(({ wonders }) => wonders.test(sentence.text))) return 'source'
  return spoken.some(({ addresses }) => addresses(sentence)) ? 'named' : 'source'
}

export function forbidsOpening(mention: Mention): boolean {
  const { text } = within(CLAUSE_END, mention)
  return languages().some(({ opens, not }) => opens.test(text) && not.test(text))
}
