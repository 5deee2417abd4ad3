import { expect, test } from 'vitest'
import { parseType } from '../../src/content/format.ts'
import { sift } from '../scan/support.ts'

const TEXT = 'Café “€5”\r\n'

test.each([
  ['text/plain', Buffer.from(TEXT)],
  ['text/plain; charset=latin1', Buffer.from(`\ufeff${TEXT}`)],
  ['text/plain', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['text/markdown', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['Text/CSV; Charset="UTF-16LE"', Buffer.from(TEXT, 'utf16le')],
  ['text/plain;charset=iso-8859-1', Buffer.from('Caf\xe9 \x93\x805\x94\r\n', 'latin1')],
])('reads %s (%#)', async (type, bytes) => {
  expect((await sift(bytes, type)).content).toBe(TEXT)
})

test.each([
  ['an unknown character set', Buffer.from('x'), 'text/plain; charset=klingon'],
  ['a type without a reader', 'x', 'image/png'],
  ['bytes that are not text', Buffer.from([0x89, 0x50, 0, 0]), undefined],
  ['what is neither text nor bytes', 7 as any, undefined],
])('refuses %s', async (_, input, type) => {
  await expect(sift(input, type)).rejects.toMatchObject({ code: 'ERR_INPUT_TYPE' })
})

test('the limit is in bytes, and is named', async () => {
  expect((await sift('éé', undefined, { limits: { textBytes: 4 } })).content).toBe('éé')
  await expect(sift('ééx', undefined, { limits: { textBytes: 4 } })).rejects.toThrow('4 bytes')
  await expect(sift(new Uint8Array(8 * 2 ** 20 + 1))).rejects.toThrow('8 MiB')
})

test.each([
  ['application/ld+json', 'json'],
  ['application/rss+xml', 'text'],
  ['application/xhtml+xml', 'xhtml'],
  ['application/vnd.openxmlformats-officedocument.wordprocessingml.document', undefined],
])('%s is read as %s', (type, format) => {
  expect(parseType(type).format).toBe(format)
})

test('XHTML is read by the rules of XML', async () => {
  const page = `<?xml version="1.0" encoding="ISO-8859-1"?><html><head><title/><script src="a.js" />
    <style><![CDATA[body > .a{display:none}]]></style></head>
    <body><div hidden=""/><p>Café<br/><![CDATA[<open>]]></p><p class="a">Shut</p></body></html>`
  expect(await sift(Buffer.from(page, 'latin1'), 'application/xhtml+xml')).toMatchObject({
    content: 'Café\n<open>',
    concealed: [{ text: 'Shut' }],
  })
})
