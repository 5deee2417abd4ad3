export interface JsonString {
  /** Where the literal stands in the source, quotes included. */
  start: number
  end: number
  value: string
  isKey: boolean
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

const parses = (text: string): boolean => parsed(text) !== undefined

/** Whether a text is a JSON document, or one on each line. */
export const isJson = (text: string): boolean =>
  parses(text) || text.split('\n').every((line) => line.trim() === '' || parses(line))

const BEFORE_COLON = /[ \t\r\n]*:/y

/**
 * Each well-formed string and key in JSON. Working on the source keeps what parsing would lose: layout, large numbers, and
 * the first of two equal keys, which a model would read though `JSON.parse` drops it.
 */
export function* jsonStrings(source: string): Generator<JsonString> {
  for (let start = source.indexOf('"'); start !== -1; ) {
    let end = start + 1
    let escaped = false
    let code = source.charCodeAt(end++)
    // A lone quote in a comment ends with its line, so that it cannot turn the strings after it inside out.
    for (; code !== 0x22 && code !== 0x0a && end < source.length; code = source.charCodeAt(end++)) {
      if (code !== 0x5c) continue
      escaped = true
      end++
    }
    BEFORE_COLON.lastIndex = end
    const value = escaped ? parsed(source.slice(start, end)) : source.slice(start + 1, end - 1)
    if (code === 0x22 && typeof value === 'string') yield { start, end, value, isKey: BEFORE_COLON.test(source) }
    start = source.indexOf('"', end)
  }
}
