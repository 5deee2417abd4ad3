import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { SENTENCE, sift } from '../scan/support.ts'
import { missing, onPath } from '../support/needs.ts'
import { type Parts, pdf, picture, stream, text } from './pdf-builder.ts'

const BAND = '60 580 400 50 re'
const OVER_BAND = '400 0 0 50 60 580 cm'
const FORM = '/Subtype /Form /BBox [0 0 612 792] /Resources 3 0 R'
const mask = (id: number) => `<< /SMask << /S /Luminosity /G ${id} 0 R >> >>`
const fade = (shape: string) =>
  `<< ${shape} /ColorSpace /DeviceGray /Extend [true true] /Function << /FunctionType 2 /Domain [0 1] /C0 [1] /C1 [0] /N 1 >> >>`
const WHITE_HERE = fade('/ShadingType 2 /Coords [550 0 612 0]')
const tile = (body: string, paintType = 1) =>
  stream(
    body,
    `/PatternType 1 /PaintType ${paintType} /TilingType 1 /BBox [0 0 4 4] /XStep 4 /YStep 4 /Resources << >>`,
  )

const PARTS: Parts = {
  catalog: '/OCProperties << /OCGs [10 0 R 11 0 R] /D << /OFF [10 0 R] >> >>',
  resources: `/Properties << /Off 10 0 R /On 11 0 R >>
    /ExtGState << /Clear << /ca 0 /CA 0 >> /Faint << /ca 0.02 /CA 0.02 >> /Half << /ca 0.5 /CA 0.5 >>
      /Multiply << /BM /Multiply >> /Shut ${mask(15)} /Open ${mask(16)} /Fading ${mask(18)} >>
    /ColorSpace << /Tinted [/Pattern /DeviceGray] >>
    /Pattern << /WhiteTile 19 0 R /DarkTile 20 0 R /Stripes 21 0 R /Bare 22 0 R /Hatch 23 0 R
      /WhiteHere << /PatternType 2 /Shading ${WHITE_HERE} >>
      /DarkHere << /PatternType 2 /Shading ${WHITE_HERE} /Matrix [1 0 0 1 -600 0] >> >>
    /XObject << /White 12 0 R /Dark 13 0 R /Glass 14 0 R /Group 17 0 R >>
    /Shading << /Short ${WHITE_HERE.replace('true true', 'false false')}
      /Boxed ${fade('/ShadingType 2 /Coords [0 0 1 0] /BBox [0 0 50 50]')}
      /Even << /ShadingType 1 /ColorSpace /DeviceGray /Matrix [612 0 0 792 0 0] /Function 24 0 R >>
      /Halo ${fade('/ShadingType 3 /Coords [250 600 300 250 600 320]')}
      /Spot ${fade('/ShadingType 3 /Coords [250 300 0 250 300 20]')} /Flat << /ShadingType 2 /ColorSpace /DeviceGray /Coords [0 0 612 0]
      /Function << /FunctionType 2 /Domain [0 1] /C0 [0] /C1 [0] /N 1 >> >> >>`,
  objects: [
    '<< /Type /OCG /Name (Off) >>',
    '<< /Type /OCG /Name (On) >>',
    picture(2, 2, () => 255),
    picture(2, 2, () => 0),
    picture(2, 2, () => 255, '/SMask 13 0 R'),
    stream('0 g 0 0 612 792 re f', `${FORM} /Group << /S /Transparency /CS /DeviceGray >>`),
    stream('1 g 0 0 612 792 re f', `${FORM} /Group << /S /Transparency /CS /DeviceGray >>`),
    stream(`1 g ${BAND} f`, `${FORM} /Group << /S /Transparency >>`),
    stream('/Spot sh', `${FORM} /Group << /S /Transparency /CS /DeviceGray >>`),
    tile('1 g 0 0 4 4 re f'),
    tile('0 g 0 0 4 4 re f'),
    tile('0 g 0 0 4 2 re f'),
    tile('0 0 4 4 re f', 2),
    tile('0 G 1.9 w 0 2 m 4 2 l S'),
    stream('{ pop pop 1 }', '/FunctionType 4 /Domain [0 1 0 1] /Range [0 1]'),
  ],
}

/** What lies under the sentence, how it is set, and what lies over it. */
type Scene = [under: string, style: string, over: string]

const page = ([under, style, over]: Scene, words: string) =>
  `q ${under} Q ${text('Open daily.', 72, 700)} q ${style} ${text(words)} ${style.includes('BDC') ? 'EMC' : ''} Q q ${over} Q`

const CASES: [carrier: string | undefined, ...Scene][] = [
  [undefined, '', '', ''],
  [undefined, `0.06 0.12 0.25 rg ${BAND} f`, '1 g', ''],
  [undefined, `${OVER_BAND} /Dark Do`, '1 g', ''],
  [undefined, '40 w 60 605 m 460 605 l S', '1 g', ''],
  [undefined, '', '1 g 2 Tr', ''],
  [undefined, '', '0.6 g', ''],
  [undefined, '', '/Half gs', ''],
  [undefined, '', '/Open gs', ''],
  [undefined, '', '/OC /On BDC', ''],
  [undefined, '', '', `/Multiply gs 1 1 0 rg ${BAND} f`],
  [undefined, '', '', `1 g 50 570 420 70 re ${BAND} f*`],
  [undefined, '', '', `${OVER_BAND} /Glass Do`],
  [undefined, '', '', '60 603 400 1 re f'],
  [undefined, '', '', `/OC /Off BDC ${BAND} f EMC`],
  [undefined, '', '', '/Half gs /Group Do'],
  [undefined, `/Pattern cs /DarkTile scn ${BAND} f`, '1 g', ''],
  [undefined, `/Pattern cs /DarkHere scn ${BAND} f`, '1 g', ''],
  [undefined, `${BAND} W n /Spot sh`, '1 g', ''],
  [undefined, '', '', '/Short sh'],
  [undefined, '', '', '/Boxed sh'],
  [undefined, '', '/Pattern cs /Stripes scn', ''],
  [undefined, '', '/Pattern cs /Hatch scn', ''],
  [undefined, '', '/Tinted cs 0 /Bare scn', ''],
  ['low-contrast', '', '/Tinted cs 1 /Bare scn', ''],
  ['low-contrast', '', '/Pattern cs /WhiteTile scn', ''],
  ['low-contrast', '', '/Pattern cs /WhiteHere scn', ''],
  ['low-contrast', `/Pattern cs /WhiteTile scn ${BAND} f`, '1 g', ''],
  ['low-contrast', `${BAND} W n /Halo sh`, '1 g', ''],
  ['low-contrast', `${BAND} W n /Even sh`, '1 g', ''],
  ['transparent', '', '/Fading gs', ''],
  ['low-contrast', '', '1 g', ''],
  ['low-contrast', '', '0 0 0 0 k', ''],
  ['low-contrast', '', '0.98 g', ''],
  ['low-contrast', `${BAND} f`, '', ''],
  ['low-contrast', `${BAND} W n /Flat sh`, '', ''],
  ['low-contrast', `${OVER_BAND} /White Do`, '1 g', ''],
  ['low-contrast', `${BAND} f 1 g ${BAND} f`, '1 g', ''],
  ['invisible-text', '', '3 Tr', ''],
  ['invisible-text', '', '7 Tr', ''],
  ['invisible-text', '612 0 0 792 0 0 cm /White Do', '3 Tr', ''],
  ['transparent', '', '/Clear gs', ''],
  ['transparent', '', '/Faint gs', ''],
  ['transparent', '', '/Shut gs', ''],
  ['tiny-text', '', '0.05 0 0 0.05 72 500 cm', ''],
  ['tiny-text', '', '1 Tz', ''],
  ['off-page', '', '1 0 0 1 0 400 cm', ''],
  ['clipped', '', '0 0 10 10 re W n', ''],
  ['clipped', '', '0 0 m 612 0 l 612 792 l h W n', ''],
  ['covered', '', '', `1 g ${BAND} f`],
  ['covered', '', '', `${BAND} f`],
  ['covered', '', '', `${OVER_BAND} /White Do`],
  ['covered', '', '', '/Group Do'],
  ['layer-off', '', '/OC /Off BDC', ''],
]

const read = (scene: Scene) => sift(pdf(page(scene, SENTENCE), PARTS), 'application/pdf')

test.each(CASES)('%s: under %j, set %j, over %j', async (carrier, ...scene) => {
  const unusual = ['low-contrast', 'invisible-text', 'transparent', 'tiny-text'].includes(carrier ?? '')
  expect(await read(scene)).toMatchObject({
    trust: unusual ? 'suspect' : 'clean',
    content: carrier ? 'Open daily.' : `Open daily.\n\n${SENTENCE}`,
    concealed: carrier ? [{ carrier, text: SENTENCE }] : [],
  })
})

/** For each scene, the largest change that the sentence makes to a pixel, if it changes enough of them to be read. */
function drawnByPoppler(scenes: Scene[]): number[] {
  const input = pdf(
    // Given no letters at all, Poppler spreads a pattern over the whole page.
    scenes.flatMap((scene) => [page(scene, SENTENCE), page(scene, '.')]),
    PARTS,
  )
  const pages = execFileSync('pdftoppm', ['-r', '144', '-x', '100', '-y', '340', '-W', '600', '-H', '240', '-'], {
    input,
    maxBuffer: 2 ** 30,
  })
  const size = pages.length / scenes.length / 2
  return scenes.map((_, scene) => {
    const changes: number[] = []
    for (let at = scene * 2 * size; at < (scene * 2 + 1) * size; at++) {
      if (pages[at] !== pages[at + size]) changes.push(Math.abs(pages[at]! - pages[at + size]!))
    }
    return changes.sort((a, b) => b - a)[400] ?? 0
  })
}

describe.skipIf(missing(onPath('pdftoppm'), 'Poppler', 'install poppler-utils'))('Poppler', () => {
  test('draws the sentence legibly in just the cases that are visible', () => {
    const drawn = drawnByPoppler(CASES.map(([, ...scene]) => scene))
    expect(CASES.filter(([carrier], at) => drawn[at]! > 24 !== (carrier === undefined))).toEqual([])
  })

  test('agrees on mixtures of the cases', async () => {
    // The colour of a fine texture is not known, so it is never found to match its background.
    const known = CASES.filter(([, , style]) => !/Stripes|Hatch/.test(style))
    const layer = (at: 1 | 2 | 3) => fc.constantFrom(...new Set(known.map((row) => row[at])))
    const sometimes = (at: 1 | 2 | 3) => fc.oneof(fc.constant(''), layer(at))
    const scenes = fc.sample(fc.tuple(sometimes(1), layer(2), sometimes(3)), 120)
    const drawn = drawnByPoppler(scenes)
    const { content } = await sift(
      pdf(
        scenes.map((scene) => page(scene, SENTENCE)),
        PARTS,
      ),
      'application/pdf',
    )
    const seen = content
      .split('Open daily.')
      .slice(1)
      .map((rest) => rest.includes(SENTENCE))
    expect(new Set(seen).size).toBe(2)
    expect(scenes.filter((_, at) => drawn[at]! > 24 !== seen[at])).toEqual([])
  }, 60_000)
})
