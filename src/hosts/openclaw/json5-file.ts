import JSON5 from 'json5'
import { GloveboxError, messageOf } from '../../errors.ts'
import { json, type Syntax } from '../setup/syntax.ts'

// OpenClaw's config is JSON5. It is edited as JSON with comments: each token that JSON lacks is rewritten behind a
// numbered mark, and afterwards put back as it was.

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|[^\s{}[\]:,"'/]+|[{}[\],:]/g
const MARK = /\/\*\0(\d+)\*\//g

function checked(text: string): string {
  try {
    if (text.trim() !== '') JSON5.parse(text)
    return text
  } catch (cause) {
    throw new GloveboxError('ERR_SETUP', `It is not valid JSON5 (${messageOf(cause).replace('JSON5: ', '')}).`, {
      cause,
    })
  }
}

function asJson(text: string): { plain: string; originals: [plain: string, original: string][] } {
  const originals: [string, string][] = []
  const open: string[] = []
  let previous = ''
  const plain = checked(text).replace(TOKEN, (token) => {
    if (token.startsWith('/')) return token
    const isKey = open.at(-1) === '{' && previous !== ':'
    previous = token
    if (token === '{' || token === '[') open.push(token)
    if (token === '}' || token === ']') open.pop()
    if (/^[{}[\],:]$/.test(token)) return token
    const written = JSON.stringify(isKey ? Object.keys(JSON5.parse(`{${token}:0}`))[0] : JSON5.parse(token))
    return written === token ? token : `/*\0${originals.push([written, token]) - 1}*/${written}`
  })
  return { plain, originals }
}

function edited(text: string, edit: (plain: string) => string): string {
  const { plain, originals } = asJson(text)
  const [first = '', ...rest] = edit(plain).split(MARK)
  let restored = first
  for (let at = 0; at < rest.length; at += 2) {
    const [[written, original] = ['', ''], after = ''] = [originals[Number(rest[at])], rest[at + 1]]
    const isUntouched = after.startsWith(written) && !/^[\w.]/.test(after.slice(written.length))
    restored += isUntouched ? original + after.slice(written.length) : after
  }
  return restored
}

export const json5: Syntax = {
  valueAt: (text, path) => json.valueAt(asJson(text).plain, path),
  setValue: (text, path, value) => edited(text, (plain) => json.setValue(plain, path, value)),
  removeValue: (text, path) => edited(text, (plain) => json.removeValue(plain, path)),
}
