import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist'
import type { Hidden } from '../reading.ts'
import { hasSentence } from '../text/sentence.ts'

/** Fields that a person fills in. The rest hold dates, versions and ids, unless someone has put a sentence there. */
const WRITTEN_FIELD = /^(?:dc:|pdf:)?(?:title|subject|description|keywords|author)$/i

const piece = (carrier: string, text: unknown, use: Hidden['use'] = 'everyday'): Hidden[] =>
  [text].flat().flatMap((item) => (typeof item === 'string' && item.trim() !== '' ? { carrier, text: item, use } : []))

/** The document's properties, bookmarks and scripts. */
export async function documentExtras(document: PDFDocumentProxy): Promise<Hidden[]> {
  const { info, metadata } = await document.getMetadata()
  const { Custom = [], ...standard } = info as { Custom?: Map<string, unknown> | object }
  const custom = Custom instanceof Map ? [...Custom] : Object.entries(Custom)
  const fields: [string, unknown][] = [...Object.entries(standard), ...custom, ...(metadata ?? [])]
  const bookmarks = (await document.getOutline()) ?? []
  for (const { items } of bookmarks) for (const item of items) bookmarks.push(item)
  return [
    ...fields.flatMap(([name, value]) =>
      piece('metadata', value, WRITTEN_FIELD.test(name) || hasSentence(String(value)) ? 'everyday' : 'technical'),
    ),
    ...bookmarks.flatMap(({ title }) => piece('bookmark', title)),
    ...[...((await document.getJSActions())?.values() ?? [])].flatMap((scripts) =>
      piece('script', scripts, 'technical'),
    ),
  ]
}

interface Annotation {
  contentsObj?: { str: string }
  titleObj?: { str: string }
  richText?: { str: string }
  fieldValue?: unknown
  alternativeText?: string
  unsafeUrl?: string
  file?: { filename: string }
  fileId?: string
}

/** Notes, form values and tooltips, and the ids of attached files. Those that the page draws are sorted out later. */
export async function pageExtras(
  page: PDFPageProxy,
): Promise<{ hidden: Hidden[]; files: [id: string, name: string][] }> {
  const annotations: Annotation[] = await page.getAnnotations({ intent: 'any' })
  return {
    hidden: annotations.flatMap(({ contentsObj, titleObj, richText, fieldValue, alternativeText, unsafeUrl }) => [
      ...piece('annotation', [contentsObj?.str, richText?.str, alternativeText]),
      ...piece('form-value', fieldValue === 'Off' ? '' : fieldValue),
      ...piece('annotation', [titleObj?.str, unsafeUrl], 'technical'),
    ]),
    files: annotations.flatMap(({ file, fileId }) =>
      file && fileId ? [[fileId, file.filename] as [string, string]] : [],
    ),
  }
}
