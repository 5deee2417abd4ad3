// Literal text and globs, as the regular expressions that tools/src/pattern.ts reads.

export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

const WILDCARDS: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }
const GLOB_PIECE = /\*\*\/?|\{[^{}]*\}|\[[^[\]]+\]|\\?./gsu

function piecePattern(piece: string): string {
  if (piece.length > 1 && piece.startsWith('{'))
    return `(${piece.slice(1, -1).split(',').map(piecesPattern).join('|')})`
  if (piece.length > 1 && piece.startsWith('[')) return piece.replace(/^\[!/, '[^')
  return WILDCARDS[piece] ?? literalPattern(piece.replace(/^\\(?!$)/, ''))
}

const piecesPattern = (glob: string): string => glob.replace(GLOB_PIECE, piecePattern)

/** As in .gitignore, a glob with no slash fits a name at any depth. */
const startPattern = (glob: string): string =>
  `${glob.includes('/') ? '^' : '(^|/)'}${piecesPattern(glob.replace(/^\.?\//, ''))}`

/** As in ripgrep, a `!` leaves out what fits, with all that is below it. */
export const globPattern = (glob: string): string =>
  glob.startsWith('!') ? `!${startPattern(glob.slice(1).replace(/\/$/, ''))}(/|$)` : `${startPattern(glob)}$`
