import { useMemo } from 'preact/hooks'
import { type Piece, reveal } from '../reveal.ts'
import { capitalised } from '../words.ts'

/** Past this many marks in one text, the rest is spelt out in one node, so that no text can bring the page to a halt. */
const MOST_PIECES = 2000

const spelt = (piece: Piece): string =>
  piece.kind === 'plain' ? piece.text : `${piece.kind === 'look-alike' ? piece.text : ''}[${piece.label}]`

/** In running text a look-alike is only marked, since its name after each would make the text hard to read. */
function Drawn({ piece, exact }: { piece: Piece; exact: boolean }) {
  if (piece.kind === 'plain') return <>{piece.text}</>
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
 * neighbours, and nothing in it is invisible. `exact` is for addresses and names, where each character matters.
 */
export function Text({ children, exact = false }: { children: string; exact?: boolean }) {
  const pieces = useMemo(() => reveal(children, exact), [children, exact])
  return (
    <bdi class={exact ? 'outside mono' : 'outside'} dir="ltr">
      {pieces.slice(0, MOST_PIECES).map((piece) => (
        <Drawn piece={piece} exact={exact} />
      ))}
      {pieces.slice(MOST_PIECES).map(spelt).join('')}
    </bdi>
  )
}

/** What a call wants, as a line of its own. A shell command comes in backticks. */
export function Intent({ children }: { children: string }) {
  const command = /^run `(.*)`$/s.exec(children)?.[1]
  if (command === undefined) return <Text>{capitalised(children)}</Text>
  return (
    <>
      Run{' '}
      <code>
        <Text>{command}</Text>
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
