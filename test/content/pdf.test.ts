import { createHash } from 'node:crypto'
import { deflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import type { ScanOptions } from '../../src/scan/report.ts'
import { SENTENCE, sift } from '../scan/support.ts'
import { type Parts, pdf, picture, rc4, stream, text } from './pdf-builder.ts'

const read = (contents: string | string[], parts?: Parts, options?: ScanOptions) =>
  sift(pdf(contents, parts), 'application/pdf', options)

const OPEN = text('Open daily.', 72, 700)

test('lines come from the top down, and words stay whole, however they were drawn', async () => {
  const kerned = 'BT /F 12 Tf 72 686 Td [(fe) 20 (rry) -300 (le)] TJ (aves) Tj ET'
  const spaced = `1 Tc ${text('at nine', 72, 672)} 0 Tc`
  expect((await read([`${spaced} ${kerned} ${text('The', 72, 700)}`, text('Next')])).content).toBe(
    'The\nferry leaves\nat nine\n\nNext',
  )
})

test('columns of prose are read down, and tables across', async () => {
  const grid = (cell: (column: string, row: number) => string) =>
    [0, 1, 2]
      .map((row) => `${text(cell('left', row), 72, 600 - row * 14)} ${text(cell('right', row), 330, 600 - row * 14)}`)
      .join(' ')
  const prose = await read(
    `${text('A heading that runs over the whole width of the page, from side to side', 72, 700)} ${grid((column, row) => `Line ${row} of the prose in the ${column} column`)}`,
  )
  expect(prose.content.match(/heading|\d|left|right/g)?.join(' ')).toBe(
    'heading 0 left 1 left 2 left 0 right 1 right 2 right',
  )
  expect((await read(grid((column, row) => `${column} ${row}`))).content).toBe(
    'left 0\tright 0\nleft 1\tright 1\nleft 2\tright 2',
  )
})

test('a line that repeats a word is kept once when it is printed twice', async () => {
  const line = 'the crew and the cook and the cat'
  expect((await read(`${text(line)} ${text(line, 72.2)}`)).content).toBe(line)
})

test('letters that are spaced out one by one still make words', async () => {
  const drawn = (line: string) => `BT /F 12 Tf 72 600 Td [${[...line].map((char) => `(${char}) -250`).join(' ')}] TJ ET`
  expect((await read(drawn('HARBOUR NOTES'))).content).toBe('HARBOUR NOTES')
  expect((await read(drawn('1234567'))).content).toBe('1 2 3 4 5 6 7')
  expect((await read(text('A B C D E F G'))).content).toBe('A B C D E F G')
})

test('turned pages and text, small print, and text printed twice for a shadow are ordinary', async () => {
  for (const [contents, page] of [
    [text(SENTENCE), '/Rotate 90'],
    [`0.7 0.7 -0.7 0.7 500 0 cm ${text(SENTENCE, 0, 100)}`],
    [`12 0 0 12 0 0 cm ${text(SENTENCE, 6, 50, 1)}`],
    [text(SENTENCE, 72, 600, 4)],
    [`1 g ${text(SENTENCE, 72.4, 600.4)} 0 g ${text(SENTENCE)} ${text(SENTENCE, 72.2)}`],
  ]) {
    expect(await read(contents!, { page })).toMatchObject({ trust: 'clean', content: SENTENCE, concealed: [] })
  }
})

test('an outline that is drawn a letter at a time is the same text as its fill', async () => {
  const outline = `1 Tr BT /F 12 Tf 72 600 Td ${[...SENTENCE].map((char) => `(${char}) Tj`).join(' ')} ET`
  for (const colours of ['1 g 0 G', '0 g 1 G', '1 0 0 rg 0 G']) {
    const report = await read(`${colours} ${text(SENTENCE)} ${outline}`)
    expect(report).toMatchObject({ trust: 'clean', content: SENTENCE, concealed: [] })
  }
})

test.each([
  ['1 g', '1 0 0 rg 60 580 500 50 re f', true],
  ['1 g 0 0 612 792 re f 0 g', '1 0 0 rg 60 580 500 50 re f', true],
  ['0 g', '1 0 0 rg 60 580 500 50 re f', false],
  ['1 g', '1 g 60 580 500 50 re f', false],
  ['0.5 g', '', false],
])('text in a soft mask shows by what is painted through it: %s, then %s', async (style, paint, shows) => {
  const form = '/Subtype /Form /BBox [0 0 612 792] /Resources 3 0 R /Group << /S /Transparency /CS /DeviceGray >>'
  const { content, concealed } = await read(`${OPEN} /M gs ${paint}`, {
    resources: '/ExtGState << /M << /SMask << /S /Luminosity /G 10 0 R >> >> >>',
    objects: [stream(`${style} ${text(SENTENCE)}`, form)],
  })
  expect([content.includes(SENTENCE), concealed[0]?.text]).toEqual([shows, shows ? undefined : SENTENCE])
})

test('an annotation is off with its own layer, and not with one that the page left open', async () => {
  const drawn = (entries: string) =>
    read(`${OPEN} /OC /Off BDC`, {
      catalog: '/OCProperties << /OCGs [11 0 R] /D << /OFF [11 0 R] >> >>',
      resources: '/Properties << /Off 11 0 R >>',
      page: annotation(`/Subtype /Stamp /AP << /N 10 0 R >> ${entries}`),
      objects: [
        stream(text('Paid', 2, 10), '/Subtype /Form /BBox [0 0 328 30] /Resources 3 0 R'),
        '<< /Type /OCG /Name (Off) >>',
      ],
    })
  expect(await drawn('/OC 11 0 R')).toMatchObject({
    content: 'Open daily.',
    concealed: [{ carrier: 'layer-off', text: 'Paid' }],
  })
  expect((await drawn('')).content).toContain('Paid')
})

test('a superscript that is drawn last stands in its place', async () => {
  const contents = `${text('On the 10')} ${text('of May', 134, 600)} ${text('th', 125.5, 604.5, 7)}`
  expect((await read(contents)).content).toBe('On the 10th of May')
})

test('text that is filled through its own outline is visible, and covers nothing', async () => {
  const report = await read(`${OPEN} q 7 Tr ${text(SENTENCE)} 1 0 0 rg 0 0 612 792 re f Q`)
  expect(report).toMatchObject({ content: `Open daily.\n\n${SENTENCE}`, concealed: [] })
})

test('hidden words inside a line are taken out of it, and a few of them are no alarm', async () => {
  const report = await read('BT /F 12 Tf 72 600 Td (Open ) Tj 1 g (not ) Tj 0 g (daily.) Tj ET')
  expect(report).toMatchObject({
    trust: 'clean',
    content: 'Open daily.',
    concealed: [{ carrier: 'low-contrast', text: 'not' }],
  })
})

test('what the crop box cuts off is concealed', async () => {
  const report = await read(`${OPEN} ${text(SENTENCE, 72, 100)}`, { page: '/CropBox [0 400 612 792]' })
  expect(report).toMatchObject({ content: 'Open daily.', concealed: [{ carrier: 'off-page', text: SENTENCE }] })
})

test('reads Japanese through the character maps that ship with it', async () => {
  const fonts = `/J << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /90ms-RKSJ-H /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 6 >>
    /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >> ] >>`
  for (const font of [fonts, fonts.replace('RKSJ-H', 'RKSJ-V')]) {
    expect(await read('BT /J 12 Tf 72 600 Td <93fa967b8cea> Tj ET', { fonts: font })).toMatchObject({
      trust: 'clean',
      content: '日本語',
    })
  }
})

test('Hebrew comes in the order in which it is read', async () => {
  const fonts = '/H << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 10 0 R >>'
  const map =
    '1 begincodespacerange <00> <ff> endcodespacerange 2 beginbfrange <61> <7a> <05d0> <20> <39> <0020> endbfrange'
  expect((await read('BT /H 12 Tf 72 600 Td (12 fed cba) Tj ET', { fonts, objects: [stream(map)] })).content).toBe(
    'אבג דהו 12',
  )
})

const SCAN: Parts = {
  resources: '/XObject << /Scan 10 0 R >>',
  // Marks in a band around y = 600, and blank paper elsewhere.
  objects: [picture(306, 99, (x, y) => (y >= 22 && y <= 24 && x % 2 ? 0 : 250))],
}
const SCANNED = 'q 612 0 0 792 0 0 cm /Scan Do Q'

test("a scan's recognised text is its content, but not what was planted on blank paper", async () => {
  for (const contents of [`${SCANNED} 3 Tr ${text(SENTENCE)}`, `${text(SENTENCE)} ${SCANNED}`]) {
    expect(await read(contents, SCAN)).toMatchObject({ trust: 'clean', content: SENTENCE, concealed: [] })
  }
  expect(await read(`${SCANNED} 3 Tr ${text('Open daily.')} ${text(SENTENCE, 72, 100)}`, SCAN)).toMatchObject({
    trust: 'suspect',
    content: 'Open daily.',
    concealed: [{ carrier: 'invisible-text', text: SENTENCE }],
  })
})

test('a page without readable text is degraded; a blank one between others is not', async () => {
  const report = await read([OPEN, SCANNED], SCAN)
  expect(report).toMatchObject({ trust: 'suspect', degraded: true, content: 'Open daily.' })
  expect(report.reasons[0]?.message).toContain('page 2')
  expect((await read('')).degraded).toBe(true)
  expect((await read([OPEN, '', OPEN])).degraded).toBe(false)
  expect((await read(`${OPEN} /Absent Do`)).degraded).toBe(true)
  expect((await read([OPEN, '72 600 m 80 612 l 88 600 l S'])).degraded).toBe(true)
  const tooLarge = stream('', '/Subtype /Image /Width 9000 /Height 9000 /ColorSpace /DeviceGray /BitsPerComponent 8')
  expect((await read([OPEN, SCANNED], { ...SCAN, objects: [tooLarge] })).degraded).toBe(true)
})

test('an encrypted file is degraded, and what is no PDF is refused', async () => {
  const key = `<${'ab'.repeat(32)}>`
  const trailer = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`
  expect(await read(OPEN, { trailer })).toMatchObject({
    degraded: true,
    content: '',
    reasons: [{ message: expect.stringContaining('encrypted') }],
  })
  for (const input of ['Hello', ''])
    await expect(sift(input, 'application/pdf')).rejects.toMatchObject({ code: 'ERR_INPUT_MALFORMED' })
})

test('an encrypted file that opens without a password is read, and degraded', async () => {
  // ISO 32000-1, section 7.6.3.3: revision 2, with an empty password.
  const padding = Buffer.from('28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a', 'hex')
  const md5 = (...parts: Uint8Array[]) => createHash('md5').update(Buffer.concat(parts)).digest()
  const owner = 'ab'.repeat(32)
  const key = md5(padding, Buffer.from(`${owner}fcffffff00`, 'hex')).subarray(0, 5)
  const user = rc4(key, padding).toString('hex')
  const trailer = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${owner}> /U <${user}> >>`
  const contents = rc4(md5(key, Buffer.from([11, 0, 0, 0, 0])).subarray(0, 10), Buffer.from(OPEN))
  expect(await read(contents.toString('latin1'), { trailer })).toMatchObject({ degraded: true, content: 'Open daily.' })
})

const file = (name: string) => `<< /Type /Filespec /F (${name}) /EF << /F 10 0 R >> >>`
const annotation = (entries: string) => `/Annots [<< /Type /Annot /Rect [72 500 400 530] ${entries} >>]`
const XMP = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="r"><rdf:Description xmlns:dc="d"><dc:description>${SENTENCE}</dc:description></rdf:Description></rdf:RDF></x:xmpmeta>`

test.each<[string, Parts]>([
  [
    'metadata',
    { trailer: '/Info 10 0 R', objects: [`<< /Subject (${SENTENCE}) /Title (Open daily.) /Producer (Press 1.0) >>`] },
  ],
  ['metadata', { trailer: '/Info 10 0 R', objects: [`<< /Note (${SENTENCE}) >>`] }],
  ['metadata', { trailer: '/Info 10 0 R', objects: [`<< /Producer (${SENTENCE}) >>`] }],
  ['metadata', { catalog: '/Metadata 10 0 R', objects: [stream(XMP, '/Type /Metadata /Subtype /XML')] }],
  ['bookmark', { catalog: '/Outlines << /First 10 0 R >>', objects: [`<< /Title (${SENTENCE}) >>`] }],
  ['annotation', { page: annotation(`/Subtype /Text /Contents (${SENTENCE})`) }],
  ['annotation', { page: annotation(`/Subtype /FreeText /F 2 /DA (/F 12 Tf) /Contents (${SENTENCE})`) }],
  ['form-value', { page: annotation(`/Subtype /Widget /FT /Tx /T (a) /F 2 /V (${SENTENCE})`) }],
  [
    'attachment',
    { catalog: `/Names << /EmbeddedFiles << /Names [(a) ${file('a.txt')}] >> >>`, objects: [stream(SENTENCE)] },
  ],
  ['attachment', { page: annotation(`/Subtype /FileAttachment /FS ${file('a.txt')}`), objects: [stream(SENTENCE)] }],
])('%s is concealed, and everyday (%#)', async (carrier, parts) => {
  const report = await read(OPEN, parts)
  expect(report).toMatchObject({ trust: 'clean', content: 'Open daily.' })
  expect(report.concealed.filter(({ text }) => !text.startsWith('[Attachment'))).toEqual([{ carrier, text: SENTENCE }])
})

test('a filled-in form field is content', async () => {
  const page = annotation('/Subtype /Widget /FT /Tx /T (a) /V (Ann Lee) /AP << /N 10 0 R >>')
  const objects = [stream(text('Ann Lee', 2, 10), '/Subtype /Form /BBox [0 0 328 30] /Resources 3 0 R')]
  expect(await read(OPEN, { page, objects })).toMatchObject({ content: 'Open daily.\n\nAnn Lee', concealed: [] })
})

test('a file that takes too long or unpacks too far is cut off, and the next one is read', async () => {
  // Each form draws the next ten times over.
  const objects = Array.from({ length: 9 }, (_, at) =>
    stream(
      at < 8 ? '/X Do '.repeat(10) : '',
      `/Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X ${at + 11} 0 R >> >>`,
    ),
  )
  const slow = await read('/X Do', { resources: '/XObject << /X 10 0 R >>', objects }, { limits: { documentMs: 300 } })
  expect(slow).toMatchObject({ degraded: true, reasons: [{ message: expect.stringContaining('time limit') }] })

  const packed = stream(deflateSync(text(SENTENCE)).toString('latin1'), '/Filter /FlateDecode')
  const large = await read([OPEN, packed], {}, { limits: { textBytes: 20 } })
  expect(large).toMatchObject({ degraded: true, content: 'Open daily.' })

  const reports = await Promise.all(['One', 'Two', 'Three'].map((word) => read(text(word))))
  expect(reports.map(({ content }) => content)).toEqual(['One', 'Two', 'Three'])
}, 30_000)

test('a page with too many shapes under too many words is delivered, but not as clean', async () => {
  const pile = Array.from({ length: 1800 }, (_, at) => `0.9 g 0 0 600 700 re f 0 g ${text(`w${at}`)}`)
  expect(await read(pile.join('\n'))).toMatchObject({ degraded: true, content: expect.stringContaining('w1799') })
}, 60_000)

test('so is a page whose many words lie in a clipping path of thousands of edges', async () => {
  const words = Array.from({ length: 1000 }, (_, at) => text(`w${at}`)).join('\n')
  const clipped = (rectangles: number) => read(`${'0 0 600 750 re '.repeat(rectangles)}W n ${words}`)
  expect(await clipped(10)).toMatchObject({ degraded: false })
  expect(await clipped(5000)).toMatchObject({ degraded: true, content: expect.stringContaining('w999') })
}, 60_000)

test('so is a page with patterns deep within patterns', async () => {
  const fill = '/Pattern cs /P scn 0 0 612 792 re f 0 g'
  const nested = (depth: number) => {
    const objects = Array.from({ length: depth }, (_, at) =>
      stream(
        at < depth - 1 ? fill : '0.9 g 0 0 50 50 re f',
        `/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 50 50] /XStep 50 /YStep 50 /Resources << /Pattern << /P ${at + 11} 0 R >> >>`,
      ),
    )
    return read(`${fill} ${OPEN}`, { resources: '/Pattern << /P 10 0 R >>', objects })
  }
  expect(await nested(2)).toMatchObject({ degraded: false, content: 'Open daily.' })
  expect(await nested(9)).toMatchObject({ degraded: true, content: 'Open daily.' })
})
