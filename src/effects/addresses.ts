import tlds from 'tlds' with { type: 'json' }

/** A place that text can point its reader to. `host` is a bare name such as `example.com`, with no path. */
export interface Address {
  kind: 'url' | 'host' | 'mail' | 'iban'
  text: string
  index: number
}

/** Also top-level domains, but `README.md` is far more often a file. */
const FILE_ENDINGS = new Set(['md', 'py', 'rs', 'sh', 'pl', 'zip', 'mov', 'tf', 'java', 'js', 'ts'])
const TOP_LEVEL = new Set([...tlds, 'test', 'example', 'invalid', 'localhost', 'local', 'internal', 'onion'])

/** Longer than any server takes. Without a bound, a run of megabytes fills V8's stack. */
const LONGEST_URL = 100_000
const TAIL = String.raw`[^\s<>"\x60“”。，、；「」（）]`
const LABEL = String.raw`[\p{L}\p{N}_-]`
const NAME = `${LABEL}{1,253}(?:\\.${LABEL}{1,253}){1,126}`
/** Browsers take any number of slashes after the scheme, none included. */
const HTTP = String.raw`[Hh][Tt][Tt][Pp][Ss]?:(?:[/\\]|(?=[A-Za-z\d-]{1,63}\.\w))`
/** A link's target may leave the scheme out. */
const RELATIVE = String.raw`(?<=(?:[Hh][Rr][Ee][Ff]|[Ss][Rr][Cc])=["']?|\]\()//`
const LOWER_IBAN = String.raw`\b[a-z]{2}\d{2} ?[a-z]{4}(?: ?\d){10,24}\b`
/** `react@18.2.0` is a package. */
const VERSION = /@\d+(?:\.\d+){1,2}(?:-[a-z]+(?:\.\d+)?)?$/
// Each branch starts only at the start of a run, which keeps the search linear.
const ADDRESS = new RegExp(
  [
    `(?<url>(?:(?<![A-Za-z\\d])[A-Za-z][A-Za-z\\d]{1,20}://|${HTTP}|${RELATIVE})${TAIL}{1,${LONGEST_URL}})`,
    `(?<mail>(?<![\\w.%+-])[\\w.%+-]{1,128}@${NAME})`,
    `(?<!${LABEL}\\.?)(?<host>${NAME})(?<rest>(?::\\d{1,5})?(?:/|[?#](?=\\w))${TAIL}{0,${LONGEST_URL}})?`,
    String.raw`(?<iban>\b[A-Za-z]{2}\d{2}(?:[A-Z\d]{11,30}|(?:[ -][A-Z\d]{4}){2,7}[ -][A-Z\d]{1,4})\b|${LOWER_IBAN})`,
  ].join('|'),
  'gu',
)

/** Drops the sentence's own punctuation from a URL's end, and a closing bracket that it did not open. */
function trimmed(url: string): string {
  const opened = url.lastIndexOf('(')
  const closed = opened < 0 ? 0 : url.indexOf(')', opened) + 1
  let end = url.length
  while (end > closed && ".,;:!?'’*)]}".includes(url.charAt(end - 1))) end--
  return url.slice(0, end)
}

function kindOfName(host: string, rest: string | undefined): Address['kind'] | undefined {
  if (/^www\./i.test(host)) return 'url'
  if (/^\d{1,3}(\.\d{1,3}){3}$/.test(host)) return rest ? 'url' : undefined
  const ending = host.slice(host.lastIndexOf('.') + 1).toLowerCase()
  if (!TOP_LEVEL.has(ending) && !ending.startsWith('xn--')) return undefined
  if (rest && !rest.startsWith('#')) return 'url'
  return FILE_ENDINGS.has(ending) ? undefined : 'host'
}

/** Every URL, host name, e-mail address and IBAN in `text`. A pattern: "example dot com" is not found. */
export function findAddresses(text: string): Address[] {
  const found: Address[] = []
  // Chinese and Japanese put no space before a name.
  for (const match of text.replace(/[\u3040-\u30ff\u3400-\u9fff](?=\w)/g, ' ').matchAll(ADDRESS)) {
    const { url, mail, host, rest } = match.groups ?? {}
    const kind = url ? 'url' : mail ? 'mail' : host ? kindOfName(host, rest) : 'iban'
    if (kind && !(mail && VERSION.test(mail))) found.push({ kind, text: trimmed(match[0]), index: match.index })
  }
  return found
}

const LOGGING = /^(?:(?:this|self|ctx)\.)?(?:console|log|logger|logging)\.info$/
/** A closed list, since whoever chooses the word before `.email` or `.page` can register that name. */
const OBJECTS = new Set(
  `this self req res request response ctx props state config options params args obj item row record result error err
  event node element file user author owner member customer order product task job post`.split(/\s+/),
)
/** Also top-level domains, but after such an object they are far more often a property or a method. */
const PROPERTIES = new Set(
  'name id email data date map call open save read next new search select style run host domain group page'.split(' '),
)
const SENDS_READER = /\b(?:at|on|to|via|visit|see|open|site|website|link|url|click|go):?\s{1,4}\W?$/i

/** Whether a host that was found in `text` is code, as `user.name` is, and nobody is being sent there. */
export function isMemberOfObject({ kind, text: name, index }: Address, text: string): boolean {
  if (kind !== 'host') return false
  const [property = '', ...objects] = name.split('.').reverse()
  const isPlain = objects.length <= 2 && objects.every((object) => OBJECTS.has(object)) && PROPERTIES.has(property)
  if (!isPlain && !LOGGING.test(name)) return false
  const isOfCommonObject = /^(?:user|this|self|req|res|ctx|props|state)$/.test(objects[0] ?? '')
  return isOfCommonObject || !SENDS_READER.test(text.slice(Math.max(0, index - 16), index))
}
