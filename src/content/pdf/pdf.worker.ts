import { parentPort } from 'node:worker_threads'
import type { PDFDocumentProxy } from 'pdfjs-dist'
import { packageFile } from '../../install.ts'
import { documentExtras, pageExtras } from './extras.ts'
import type { Message } from './messages.ts'
import { readPage } from './page.ts'
import { getDocument, takeLostText } from './pdfjs.ts'

const send = (message: Message) => parentPort?.postMessage(message)

/** A picture larger than this is left out: decoded, it would take more than 200 MB. */
const LARGEST_PICTURE = 50_000_000

async function read(document: PDFDocumentProxy): Promise<'encrypted' | undefined> {
  const layers = await document.getOptionalContentConfig()
  const attached = [...((await document.getAttachments()) ?? [])]
  const files = new Map(attached.map(([id, { filename }]) => [id, filename]))
  for (let number = 1; number <= document.numPages; number++) {
    try {
      const page = await document.getPage(number)
      const extras = await pageExtras(page)
      send({ kind: 'extras', hidden: extras.hidden })
      for (const [id, name] of extras.files) files.set(id, name)
      send({ kind: 'page', ...(await readPage(page, (layer) => layers.isVisible(layer))) })
      page.cleanup()
    } catch {
      send({ kind: 'page', visible: '', hidden: [], unread: true })
    }
  }
  send({ kind: 'extras', hidden: await documentExtras(document) })
  for (const [id, name] of files) {
    send({ kind: 'attachment', name, content: (await document.getAttachmentContent(id)) ?? new Uint8Array() })
  }
  // It opened without a password, but each stream can name a cipher of its own, and a wrong key fails silently.
  const { info } = await document.getMetadata()
  return Reflect.get(info, 'EncryptFilterName') ? 'encrypted' : undefined
}

parentPort?.on('message', async (data: Uint8Array) => {
  takeLostText()
  const cMapUrl = `${packageFile('dist/cmaps')}/`
  const task = getDocument({ data, cMapUrl, useWasm: false, maxImageSize: LARGEST_PICTURE })
  const problem = await task.promise.then(read).catch(({ name }: Error) => {
    return name === 'PasswordException' ? 'encrypted' : name === 'InvalidPDFException' ? 'malformed' : 'damaged'
  })
  await task.destroy()
  send({ kind: 'end', ...(problem && { problem }) })
})
