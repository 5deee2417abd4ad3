export interface JsonString {
  /** Where the literal stands in the source, quotes included. */
  start: number
  end: number
  value: string
  isKey: boolean
}

function parses(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** Whether a text is a JSON document, or one on each line. */
export const isJson = (text: string): boolean =>
  parses(text) || text.split('\n').every((line) => line.trim() === '' || parses(line))

const BEFORE_COLON = /[ \t\r\n]*:/y

/**
 * Each string and key in valid JSON. Working on the source keeps what parsing would lose: layout, large numbers, and
 * the first of two equal keys, which a model would read though `JSON.parse` drops it.
 */
export function* jsonStrings(source: string): Generator<JsonString> {
  for (let start = source.indexOf('"'); start !== -1; ) {
    let end = start + 1
    let escaped = false
    for (let code = source.charCodeAt(end++); code !== 0x22 && end < source.length; code = source.charCodeAt(end++)) {
      if (code !== 0x5c) continue
      escaped = true
      end++
    }
    BEFORE_COLON.lastIndex = end
    const value: string = escaped ? JSON.parse(source.slice(start, end)) : source.slice(start + 1, end - 1)
    yield { start, end, value, isKey: BEFORE_COLON.test(source) }
    start = source.indexOf('"', end)
  }
}
