import { inTurns, median } from '../../measure.ts'
import { html } from '../documents.ts'
import { peerFor } from '../peers.ts'
import { realDocuments } from '../real.ts'
import { large, load } from '../stage.ts'
import { bar, row, sizeOf } from '../table.ts'

const BAR = 6

const { scan } = await load('glovebox')

function real(kind: string): Buffer[] {
  const documents = realDocuments(kind)
  return documents.slice(0, large(documents.length))
}

/** Goes over all the documents, `passes` times. Gives the median of their ratios in the last pass. */
async function timeAll(what: string, type: string, documents: Buffer[], passes: number): Promise<number> {
  const { name, read } = await peerFor(type)
  const pass = async () => {
    const times = []
    for (const bytes of documents) {
      const contenders = {
        ours: () => scan(bytes, { type, source: 'https://example.com/' }),
        theirs: () => read(bytes),
      }
      times.push({ size: bytes.length, ...(await inTurns(contenders, { ms: 0, least: 1 })) })
    }
    return times.sort((a, b) => a.ours / a.theirs - b.ours / b.theirs)
  }
  for (let warmUp = 1; warmUp < passes; warmUp++) await pass()
  const times = await pass()
  for (const [which, at] of Object.entries({ median: times.length >> 1, worst: -1 })) {
    const { size = 0, ours = 0, theirs = 0 } = times.at(at) ?? {}
    row({ what: `${what}: ${which} ratio, ${sizeOf(size)}`, through: 'library', ours, beside: name, theirs })
  }
  return median(times.map(({ ours, theirs }) => ours / theirs))
}

const realPages = real('pages')
const generated = () => Array.from({ length: large(30) }, (_, at) => Buffer.from(html(20_000 + at * 8000)))
const pages = realPages.length > 0 ? realPages : generated()
const what = `${pages.length} ${pages === realPages ? 'real' : 'generated'} pages`
bar(`A whole scan, the median of ${what}`, await timeAll(what, 'text/html', pages, 3), BAR, " times parse5's parse")

for (const [kind, plural, type] of [
  ['mail', 'mails', 'message/rfc822'],
  ['pdf', 'PDFs', 'application/pdf'],
] as const) {
  const documents = real(kind)
  if (documents.length > 0) await timeAll(`${documents.length} real ${plural}`, type, documents, 2)
}
