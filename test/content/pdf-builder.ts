/** A PDF stream object. Characters stand for bytes. */
export const stream = (body: string, dictionary = '') =>
  `<< ${dictionary} /Length ${body.length} >>\nstream\n${body}\nendstream`

export interface Parts {
  /** More entries for the catalog, each page, its resources, its fonts and the trailer. */
  catalog?: string
  page?: string
  resources?: string
  fonts?: string
  trailer?: string
  /** Further objects, numbered from 10. */
  objects?: string[]
}

/** A letter-size PDF with one page for each content stream. `/F` is Helvetica. */
export function pdf(contents: string | string[], parts: Parts = {}): Buffer {
  const { catalog = '', page = '', resources = '', fonts = '', trailer = '', objects = [] } = parts
  const pages = [contents].flat()
  const first = 10 + objects.length
  const bodies = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${first + at * 2} 0 R`).join(' ')}] >>`,
    `<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> ${fonts} >> ${resources} >>`,
    ...Array.from({ length: 6 }, () => 'null'),
    ...objects,
    ...pages.flatMap((content, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 3 0 R /Contents ${first + at * 2 + 1} 0 R ${page} >>`,
      content.startsWith('<<') ? content : stream(content),
    ]),
  ]
  let file = '%PDF-1.7\n'
  const offsets = bodies.map((body, at) => {
    const offset = file.length
    file += `${at + 1} 0 obj\n${body}\nendobj\n`
    return `${String(offset).padStart(10, '0')} 00000 n \n`
  })
  const size = bodies.length + 1
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${offsets.join('')}`
  return Buffer.from(
    `${file}${table}trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`,
    'latin1',
  )
}

export const text = (words: string, x = 72, y = 600, size = 12) => `BT /F ${size} Tf ${x} ${y} Td (${words}) Tj ET`

/** A grey picture, from a function of each pixel's column and row. */
export function picture(width: number, height: number, grey: (x: number, y: number) => number, dictionary = '') {
  const pixels = Buffer.from(
    Array.from({ length: width * height }, (_, at) => grey(at % width, Math.floor(at / width))),
  )
  return stream(
    pixels.toString('latin1'),
    `/Subtype /Image /Width ${width} /Height ${height} /ColorSpace /DeviceGray /BitsPerComponent 8 ${dictionary}`,
  )
}

/** The cipher of the oldest encrypted PDFs, which Node no longer offers. */
export function rc4(key: Uint8Array, data: Uint8Array): Buffer {
  const state = Array.from({ length: 256 }, (_, at) => at)
  let j = 0
  const step = (i: number, extra = 0) => {
    j = (j + state[i]! + extra) % 256
    ;[state[i], state[j]] = [state[j]!, state[i]!]
    return state[(state[i]! + state[j]!) % 256]!
  }
  for (let i = 0; i < 256; i++) step(i, key[i % key.length])
  j = 0
  return Buffer.from(data.map((byte, at) => byte ^ step((at + 1) % 256)))
}
