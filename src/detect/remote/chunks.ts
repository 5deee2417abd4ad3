/** `texts[text].slice(start, end)` */
export interface Part {
  text: number
  start: number
  end: number
}

/** What goes in one request: a slice of a long text, or several short texts. */
export type Chunk = [Part, ...Part[]]

export const SEPARATOR = '\n\n'
/** An order of this length is whole in one slice, wherever the cut falls. */
const OVERLAP = 400

export const lengthOf = ({ start, end }: Part): number => end - start

function slices({ text, start, end }: Part, size: number): Part[] {
  const step = size - OVERLAP
  const count = Math.max(1, Math.ceil((end - start - OVERLAP) / step))
  return Array.from({ length: count }, (_, index) => {
    const from = start + index * step
    return { text, start: from, end: Math.min(from + size, end) }
  })
}

/** Covers all the texts in chunks of at most `size` characters. A page may hide hundreds of short pieces. */
export function chunksOf(texts: readonly string[], size: number): Chunk[] {
  const chunks: Chunk[] = []
  let room = 0
  for (const part of texts.flatMap(({ length }, text) =>
    length ? slices({ text, start: 0, end: length }, size) : [],
  )) {
    if (lengthOf(part) > room) {
      chunks.push([part])
      room = size
    } else chunks.at(-1)?.push(part)
    room -= lengthOf(part) + SEPARATOR.length
  }
  return chunks
}

/** Two smaller chunks that cover this one, or none if it is too small to split. */
export function halves(chunk: Chunk): Chunk[] {
  const middle = chunk.length >> 1
  if (middle > 0) return [chunk.slice(0, middle) as Chunk, chunk.slice(middle) as Chunk]
  const length = lengthOf(chunk[0])
  return length < 2 * OVERLAP ? [] : slices(chunk[0], Math.ceil((length + OVERLAP) / 2)).map((part) => [part])
}
