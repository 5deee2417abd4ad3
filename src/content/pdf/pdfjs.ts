// pdf.js expects Node 22, and these must be in place before it loads.

Object.assign(Promise, {
  withResolvers:
    Reflect.get(Promise, 'withResolvers') ??
    (() => {
      const settlers = {}
      const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }))
      return { promise, ...settlers }
    }),
})

// Without this one, the operator list drops text with no more than a warning.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    value(this: ArrayBuffer, length = this.byteLength) {
      const copy = new Uint8Array(length)
      copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)))
      return copy.buffer
    },
  })
}

/** The warnings after which text is missing. pdf.js has no other way to tell of it. */
const LOSES_TEXT =
  /getOperatorList - ignoring (?:errors|XObject)|loadFont - |Invalid stream|Image exceeded|is not available\.$/
let lostText = false

console.warn = (message: unknown) => {
  lostText ||= LOSES_TEXT.test(String(message))
}

/** Whether pdf.js has skipped something that may hold text since this was last asked. */
export function takeLostText(): boolean {
  const lost = lostText
  lostText = false
  return lost
}

const { push } = Array.prototype

// Loaded here, the parser runs on this thread instead of starting a worker of its own.
// @ts-expect-error: it ships without types
await import('pdfjs-dist/legacy/build/pdf.worker.mjs')
export const { getDocument, OPS } = await import('pdfjs-dist/legacy/build/pdf.mjs')

// Its polyfills replace `push` to mend a case that never arises here, at several times the cost.
Array.prototype.push = push
