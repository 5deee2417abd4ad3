import { useMemo } from 'preact/hooks'
import { inTheirOrder } from '../direction.ts'
import { type Piece, reveal } from '../reveal.ts'
import { capitalised } from '../words.ts'

/** Past this many marks in one text, the rest is spelt out in one node, so that no text can bring the page to a halt. */
const MOST_PIECES = 2000

const spelt = (piece: Piece): string =>
  piece.kind === 'plain' ? piece.text : `${piece.kind === 'look-alike' ? piece.text : ''}[${piece.label}]`

interface Manner {
  /** For addresses and names, where each character matters. */
  exact?: boolean
  /** For commands, paths and the like: the words stand from left to right, whatever their script. */
  ordered?: boolean
}

/** In running text a look-alike is only marked, since its name after each would make the text hard to read. */
function Odd({ piece, exact }: { piece: Exclude<Piece, { kind: 'plain' }>; exact: boolean }) {
  const isInvisible = piece.kind === 'invisible'
  return (
    <span class={`odd ${piece.kind}`} title={isInvisible ? 'Invisible characters' : `Look-alike: ${piece.label}`}>
      {!isInvisible && <bdi>{piece.text}</bdi>}
      {(isInvisible || exact) && <small>{piece.label}</small>}
    </span>
  )
}

/**
 * INVARIANT: all text from outside reaches the page through here. It is a text node that cannot reorder its
 * neighbours, and nothing in it is invisible.
 */
export function Text({ children, exact = false, ordered = exact }: Manner & { children: string }) {
  const pieces = useMemo(() => reveal(children, exact), [children, exact])
  const drawn = (text: string): string => (ordered ? inTheirOrder(text) : text)
  return (
    <bdi class={exact ? 'outside mono' : 'outside'} dir={ordered ? 'ltr' : 'auto'}>
      {pieces
        .slice(0, MOST_PIECES)
        .map((piece) => (piece.kind === 'plain' ? drawn(piece.text) : <Odd piece={piece} exact={exact} />))}
      {drawn(pieces.slice(MOST_PIECES).map(spelt).join(''))}
    </bdi>
  )
}

/** The shell command that a call wants to run, which its intent holds in backticks. */
export const commandIn = (intent: string): string | undefined => /^run `(.*)`$/s.exec(intent)?.[1]

/** What a call wants, as a line of its own. */
export function Intent({ children }: { children: string }) {
  const command = commandIn(children)
  if (command === undefined) return <Text ordered>{capitalised(children)}</Text>
  return (
    <>
      Run{' '}
      <code>
        <Text ordered>{command}</Text>
      </code>
    </>
  )
}

export const ToolName = ({ tool, server }: { tool: string; server?: string | undefined }) => (
  <>
    <Text exact>{tool}</Text>
    {server !== undefined && (
      <>
        <span class="muted"> on </span>
        <Text exact>{server}</Text>
      </>
    )}
  </>
)

/** `text`, with each of `passages` marked where it first occurs. */
export function Highlighted({ text, passages }: { text: string; passages: string[] }) {
  const spans = passages
    .map((passage) => ({ start: passage ? text.indexOf(passage) : -1, length: passage.length }))
    .filter(({ start }) => start >= 0)
    .sort((a, b) => a.start - b.start)
  const parts = []
  let from = 0
  for (const { start, length } of spans) {
    const end = start + length
    if (end <= from) continue
    parts.push(
      <Text>{text.slice(from, start)}</Text>,
      <mark>
        <Text>{text.slice(Math.max(from, start), end)}</Text>
      </mark>,
    )
    from = end
  }
  return (
    <>
      {parts}
      <Text>{text.slice(from)}</Text>
    </>
  )
}

/** A block of running text. Each paragraph takes the direction of its own first letter. */
export const Prose = ({ text, marks = [] }: { text: string; marks?: string[] }) => (
  <p class="prose running">
    <Highlighted text={text} passages={marks} />
  </p>
)
