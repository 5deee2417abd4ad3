import type { PDFPageProxy } from 'pdfjs-dist'
import { append } from '../maps.ts'
import type { Hidden } from '../reading.ts'
import { hasSentence } from '../text/sentence.ts'
import { type DrawnWord, draw, type Resources } from './draw.ts'
import type { Matrix } from './geometry.ts'
import { layOut } from './layout.ts'
import { type Carrier, carriersOf, EVERYDAY } from './legibility.ts'
import { PLAIN_WHITE } from './paint.ts'
import { OPS, takeLostText } from './pdfjs.ts'

export interface PageText {
  visible: string
  hidden: Hidden[]
  /** It draws something, but all or part of its text could not be read. */
  unread: boolean
}

const OPERATOR_NAMES = new Map(Object.entries(OPS).map(([name, number]) => [number, name]))

/** What a font without a map to Unicode gives. */
const UNMAPPED = /[\p{Co}\ufffd]|(?!\s)\p{Cc}/gu

/** How often a line may hold one word and still be known when it is printed again. */
const MOST_REPEATS = 16

/** Sorts words by carrier. A word that is printed twice in one place, for a shadow or a bold look, is kept once. */
function sorted(words: DrawnWord[], carriers: (Carrier | undefined)[]): Map<Carrier | undefined, DrawnWord[]> {
  const groups = new Map<Carrier | undefined, DrawnWord[]>()
  const places = new Map<string, DrawnWord[]>()
  const keep = (word: DrawnWord, carrier: Carrier | undefined) => {
    const { text, size, length, frame } = word
    const [x, y] = [frame[4], frame[5]]
    const key = (row: number) => `${row} ${text}`
    const row = Math.round(y / size)
    const isHere = (other: DrawnWord) =>
      Math.hypot(other.frame[4] - x, other.frame[5] - y) < Math.min(size / 5, length / 2)
    if ([row, row - 1, row + 1].some((near) => places.get(key(near))?.slice(-MOST_REPEATS).some(isHere))) return
    append(places, key(row), word)
    append(groups, carrier, word)
  }
  for (const inView of [true, false]) {
    for (const [at, word] of words.entries()) if (!carriers[at] === inView) keep(word, carriers[at])
  }
  return groups
}

export async function readPage(page: PDFPageProxy, layerIsOn: Resources['layerIsOn']): Promise<PageText> {
  const list = await page.getOperatorList()
  const pool = (id: string) => (id.startsWith('g_') ? page.commonObjs : page.objs)
  const needed = list.fnArray.flatMap((operator, at) =>
    operator === OPS.dependency ? (list.argsArray[at] as string[]) : [],
  )
  await Promise.all([...new Set(needed)].map((id) => new Promise((ready) => pool(id).get(id, ready))))

  const { width, height, transform } = page.getViewport({ scale: 1 })
  const { words, canvas, hasFineLines } = draw(list, [0, 0, width, height], transform as unknown as Matrix, {
    nameOf: (operator) => OPERATOR_NAMES.get(operator),
    object: (id) => (pool(id).has(id) ? pool(id).get(id) : undefined),
    layerIsOn,
  })

  const carriers = carriersOf(words, canvas)
  const result: PageText = { visible: '', hidden: [], unread: takeLostText() || !carriers }
  for (const [carrier, group] of sorted(words, carriers ?? [])) {
    const drawn = layOut(group)
    const text = drawn.replace(UNMAPPED, '\ufffd')
    if (carrier)
      result.hidden.push({ carrier, text, use: !EVERYDAY[carrier] && hasSentence(text) ? 'unusual' : 'everyday' })
    else result.visible = text
  }
  const unmapped = result.visible.split('\ufffd').length - 1
  const isPainted = () => canvas.paints.some(({ pixelAt, ink }) => pixelAt || ink.brush !== PLAIN_WHITE)
  const isWordless = result.visible === '' && (isPainted() || hasFineLines)
  result.unread ||= isWordless || unmapped > result.visible.length / 4
  return result
}
