import { GloveboxError } from '../errors.ts'
import type { Limits } from '../limits.ts'

/** `quoted-page` has no media type: it is a tool's own words around a whole page, such as headers above a mail body. */
export type Format = 'text' | 'markdown' | 'json' | 'html' | 'xhtml' | 'quoted-page' | 'pdf' | 'mail'

/** Tried in order on a media type without its parameters. */
const FORMATS: [RegExp, Format][] = [
  [/^(text\/html|html)$/, 'html'],
  [/^(application\/xhtml\+xml|image\/svg\+xml)$/, 'xhtml'],
  [/^(text\/(x-)?markdown|markdown|md)$/, 'markdown'],
  [/^(\w+\/([\w.-]+[+-])?(nd)?json(l|-?lines)?|json)$/, 'json'],
  [/^(application\/(x-)?pdf|pdf)$/, 'pdf'],
  [/^(message\/(rfc822|global)|application\/(mbox|x-mimearchive)|mail|eml)$/, 'mail'],
  [/^(text(\/.+)?|txt|message\/[\w-]+-(status|notification|report))$/, 'text'],
  [
    /^application\/([\w.-]+\+|x-)?(xml|yaml|toml|csv|sql|sh|graphql|(java|ecma|type)script|ics|www-form-urlencoded)$/,
    'text',
  ],
]

const EXTENSIONS: [RegExp, string][] = [
  [/\.s?html?$/i, 'text/html'],
  [/\.xht(ml?)?$/i, 'application/xhtml+xml'],
  [/\.svg$/i, 'image/svg+xml'],
  [/\.(md|mdx|mdc|markdown)$/i, 'text/markdown'],
  [/\.(json|jsonl|ndjson|ipynb|har)$/i, 'application/json'],
  [/\.pdf$/i, 'application/pdf'],
  [/\.(emlx?|mbox|mht|mhtml)$/i, 'message/rfc822'],
]

/** The format of a media type and the character set that it declares. No format means that there is no reader. */
export function parseType(type: string): { format: Format | undefined; charset: string | undefined } {
  const essence = (type.split(';', 1)[0] as string).trim().toLowerCase()
  return {
    format: FORMATS.find(([pattern]) => pattern.test(essence))?.[1],
    charset: /;\s*charset\s*=\s*["']?([^\s;"']+)/i.exec(type)?.[1],
  }
}

/** The media type that a file's name stands for, if it is not plain text. */
export const typeOfName = (name: string): string | undefined => EXTENSIONS.find(([pattern]) => pattern.test(name))?.[1]

/** Whether bytes begin as a PDF does. Some are all ASCII, and would pass for text with nothing hidden in it. */
export const isPdf = (bytes: Buffer): boolean => /^%PDF-\d/.test(bytes.toString('latin1', 0, 6))

const limitOf = (format: Format) => (format === 'pdf' || format === 'mail' ? 'documentBytes' : 'textBytes')

export const sizeLimit = (format: Format, limits: Limits): number => limits[limitOf(format)]

export function checkSize(bytes: number, format: Format, limits: Limits): void {
  const limit = sizeLimit(format, limits)
  if (bytes <= limit) return
  const size = limit % 2 ** 20 === 0 ? `${limit / 2 ** 20} MiB` : `${limit} bytes`
  throw new GloveboxError('ERR_INPUT_TOO_LARGE', `The input is too large: the limit for ${format} is ${size}.`, {
    hint: `Split it, or raise limits.${limitOf(format)} in config.json.`,
  })
}
