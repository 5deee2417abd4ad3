// Reads the ordinary PDFs and mails in a data folder: verdicts, and words lost beside a plain extractor.
// Usage: npx tsx bench/scan-documents.ts DATA_FOLDER
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import PostalMime from 'postal-mime'
import { scan } from '../src/scan/scan.ts'

const folder = process.argv[2]
if (!folder) throw new Error('Usage: tsx bench/scan-documents.ts DATA_FOLDER')

const wordsOf = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? []
const letters = (text: string) => wordsOf(text).join('')

// For mail the peer's text is the plain version, which a client does not show if there is an HTML one.
const KINDS = [
  {
    kind: 'pdf',
    type: 'application/pdf',
    peer: 'pdftotext',
    words: (file: string) => execFileSync('pdftotext', [file, '-'], { encoding: 'utf8', stdio: 'pipe' }),
  },
  {
    kind: 'mail',
    type: 'message/rfc822',
    peer: 'postal-mime',
    words: async (file: string) =>
      (await PostalMime.parse(readFileSync(file))).text?.replace(/(?:https?|mailto|cid):\S+/g, '') ?? '',
  },
]

for (const { kind, type, peer, words } of KINDS) {
  const total = { files: 0, notClean: 0, words: 0, concealed: 0, lost: 0 }
  for (const name of readdirSync(join(folder, kind))) {
    const file = join(folder, kind, name)
    const report = await scan(readFileSync(file), { type })
    const expected = wordsOf(await words(file))
    // The two may break words differently, so a word counts as kept if its letters are there in a row.
    const [content, concealed] = [letters(report.content), letters(report.concealed.map(({ text }) => text).join(' '))]
    const absent = expected.filter((word) => !content.includes(word))
    const lost = absent.filter((word) => !concealed.includes(word))
    if (report.trust !== 'clean' || absent.length > 0) {
      console.log(
        name,
        report.trust,
        report.reasons.map(({ message }) => message),
        { absent: absent.slice(0, 12), lost: lost.length },
      )
    }
    total.files++
    total.notClean += Number(report.trust !== 'clean')
    total.words += expected.length
    total.concealed += absent.length - lost.length
    total.lost += lost.length
  }
  console.log(`${kind}, beside ${peer}:`, total)
}
