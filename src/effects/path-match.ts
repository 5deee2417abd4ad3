const NOT_ASCII = /[^\0-\x7f]/

/**
 * The form in which names are compared. macOS and Windows ignore letter case, `ſ` included, and HFS+ ignores
 * invisible characters too (CVE-2014-9390). Folding everywhere costs nothing: it is only ever used to tighten.
 */
export function fold(path: string): string {
  if (!NOT_ASCII.test(path)) return path.toLowerCase()
  return path
    .replace(/\p{Cf}/gu, '')
    .normalize('NFC')
    .toUpperCase()
    .toLowerCase()
}

export const isInside = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/')

/** Whether `text` fits a pattern, given as the pieces between its stars. It never backtracks. */
export function fitsPieces(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? ''
  if (pieces.length === 1) return text === first
  const last = pieces.at(-1) ?? ''
  if (!text.startsWith(first) || !text.endsWith(last)) return false
  let at = first.length
  for (let index = 1; index < pieces.length - 1; index++) {
    const piece = pieces[index] ?? ''
    at = text.indexOf(piece, at)
    if (at < 0) return false
    at += piece.length
  }
  return at <= text.length - last.length
}

interface Node {
  /** A row ends here. */
  end: boolean
  exact: Map<string, Node>
  starred: { pieces: string[]; node: Node }[]
}

const emptyNode = (): Node => ({ end: false, exact: new Map(), starred: [] })

function childOf(parent: Node, name: string): Node {
  const node = parent.exact.get(name) ?? emptyNode()
  if (!parent.exact.has(name) && name.includes('*')) parent.starred.push({ pieces: name.split('*'), node })
  parent.exact.set(name, node)
  return node
}

/** `inside`: a row covers the path. `above`: the path ends part-way along a row, so it is a folder that holds one. */
type Fit = 'inside' | 'above'

function fits(node: Node, names: readonly string[], at: number, fit: Fit): boolean {
  if (node.end) return fit === 'inside'
  const name = names[at]
  if (name === undefined) return fit === 'above'
  const next = node.exact.get(name)
  if (next && fits(next, names, at + 1, fit)) return true
  return node.starred.some((star) => fitsPieces(star.pieces, name) && fits(star.node, names, at + 1, fit))
}

/** A folded path, in components. */
export interface Name {
  names: readonly string[]
  /** Where the part below the user's home begins, if it is below it. */
  belowHome?: number | undefined
  /** Where the part below the workspace begins. A workspace inside `vendor/` is not thereby a dependency. */
  start: number
  absolute: boolean
}

/** The rows of one of path-tables.ts, as a trie. */
export class PathTable {
  readonly #root = emptyNode()
  readonly #home = emptyNode()
  readonly #anywhere = emptyNode()

  constructor(rows: readonly string[]) {
    for (const row of rows) {
      const names = fold(row).split('/')
      const anchor = names[0] === '' ? this.#root : names[0] === '~' ? this.#home : undefined
      names.slice(anchor ? 1 : 0).reduce(childOf, anchor ?? this.#anywhere).end = true
    }
  }

  has({ names, belowHome, start, absolute }: Name, fit: Fit = 'inside'): boolean {
    if (absolute && fits(this.#root, names, 0, fit)) return true
    if (belowHome !== undefined && fits(this.#home, names, belowHome, fit)) return true
    for (let at = start; at < names.length; at++) if (fits(this.#anywhere, names, at, fit)) return true
    return false
  }
}
