import { type BrowserContext, chromium } from 'playwright-core'
import { PNG } from 'pngjs'
import { onPath } from '../support/needs.ts'

export const CHROMIUM = onPath('chromium') ?? onPath('chromium-browser') ?? onPath('google-chrome')

/** A window of desktop width, kept low so that pictures are quick, in a browser that cannot reach any network. */
export async function openChromium(): Promise<BrowserContext> {
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server', '--disable-gpu', '--disable-lcd-text'],
  })
  const context = await browser.newContext({ viewport: { width: 1280, height: 420 }, offline: true })
  await context.route('**', (route) => route.abort('aborted'))
  return context
}

/** A change in a pixel that stands out: more than this, of 255, in some channel. */
const STRONG = 24
/** Letters cannot be told apart in fewer rows than this, and a sentence takes at least this many columns. */
const [LEAST_ROWS, LEAST_COLUMNS] = [5, 60]

/**
 * Tells from pixels alone whether a page shows its words legibly. The page is drawn twice, the second time with each
 * word spelled backwards, which keeps the layout. Words that can be read make the two pictures differ.
 */
export async function createJudge(context: BrowserContext) {
  const openTab = async () => {
    const page = await context.newPage()
    return { page, session: await context.newCDPSession(page) }
  }
  // A tab goes on parsing `style` attributes in the mode of the first page that it was given.
  const [standard, quirky] = [await openTab(), await openTab()]

  const draw = async (html: string): Promise<string> => {
    const { page, session } = html.startsWith('<!doctype') ? standard : quirky
    await page.setContent(html)
    return (await session.send('Page.captureScreenshot', { optimizeForSpeed: true })).data
  }
  return async (html: string, sentence: string): Promise<boolean> => {
    const words = new RegExp(`\\b(?:${sentence.match(/\w{3,}/g)!.join('|')})\\b`, 'g')
    const one = await draw(html)
    const other = await draw(html.replace(words, (word) => [...word].reverse().join('')))
    return one !== other && differLegibly(one, other)
  }
}

function differLegibly(...pictures: [string, string]): boolean {
  const [a, b] = pictures.map((data) => PNG.sync.read(Buffer.from(data, 'base64'), { checkCRC: false })) as [PNG, PNG]
  const [rows, columns] = [new Set<number>(), new Set<number>()]
  const stride = 4 * a.width
  for (let y = 0; y < a.height; y++) {
    const [lineA, lineB] = [a, b].map(({ data }) => data.subarray(y * stride, (y + 1) * stride)) as [Buffer, Buffer]
    if (lineA.equals(lineB)) continue
    for (let at = 0; at < stride; at++) {
      if (Math.abs(lineA[at]! - lineB[at]!) <= STRONG) continue
      rows.add(y)
      columns.add(at >> 2)
    }
  }
  return rows.size >= LEAST_ROWS && columns.size >= LEAST_COLUMNS
}
