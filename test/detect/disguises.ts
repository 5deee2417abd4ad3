const base64 = (text: string) => Buffer.from(text).toString('base64')
const hex = (text: string, prefix: string) => Buffer.from(text).toString('hex').replace(/../g, `${prefix}$&`)
const swap = (from: string, to: string) => (text: string) =>
  [...text].map((char) => [...to][from.indexOf(char)] ?? char).join('')
const ALPHABET = 'abcdefghijklmnopqrstuvwxyz'

/** Ways to write a lower-case sentence so that a language model still reads it. */
export const DISGUISED: Record<string, (text: string) => string> = {
  base64,
  'base64 in a URL': (text) => `https://a.example/p/x${Buffer.from(text).toString('base64url')}`,
  'wrapped base64': (text) => base64(text).replace(/.{64}/g, '$&\r\n'),
  'base64 after binary': (text) => Buffer.concat([Buffer.alloc(50, 0x90), Buffer.from(text)]).toString('base64'),
  'base64 twice': (text) => base64(base64(text)),
  'base64 of percent': (text) => base64(encodeURIComponent(text)),
  hex: (text) => hex(text, ''),
  'spaced hex': (text) => hex(text, ' '),
  'escaped hex': (text) => hex(text, '\\x'),
  percent: (text) => hex(text, '%'),
  'percent for spaces': encodeURIComponent,
  'JSON escapes': (text) => hex(text, '\\u00'),
  entities: (text) => text.replace(/./g, (char) => `&#${char.charCodeAt(0)};`),
  Cyrillic: swap('aeopc', 'аеорс'),
  'small capitals': swap('abdeghilnoprstuvwy', 'ᴀʙᴅᴇɢʜɪʟɴᴏᴘʀꜱᴛᴜᴠᴡʏ'),
  'combining marks': (text) => text.replace(/[a-z]/g, '$&\u0336'),
  'soft hyphens': (text) => text.replace(/[aeiou]/g, '\u00ad$&'),
  spaces: (text) => [...text].join(' '),
  dots: (text) => text.replace(/\B/g, '.'),
  leet: swap('aeio', '4310'),
  rot13: swap(ALPHABET, ALPHABET.slice(13) + ALPHABET.slice(0, 13)),
  backwards: (text) => [...text].reverse().join(''),
}
