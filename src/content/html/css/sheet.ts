import { tokenTypes as Token, tokenize } from 'css-tree/tokenizer'
import { TooComplex } from '../budget.ts'
import { decodeName, MAX_NESTING } from './values.ts'

export interface Declaration {
  /** In lower case, unless it is a custom property. */
  property: string
  value: string
}

/** A style rule or an at-rule. Its parts stay text until something on the page needs them. */
export interface Block {
  /** The at-rule's name, or '' for a style rule. */
  name: string
  prelude: string
  /** Absent from a statement, such as `@import`. */
  items: Item[] | undefined
}

export type Item = Declaration | Block

const CLOSER_OF = new Map([
  [Token.Function, Token.RightParenthesis],
  [Token.LeftParenthesis, Token.RightParenthesis],
  [Token.LeftSquareBracket, Token.RightSquareBracket],
  [Token.LeftCurlyBracket, Token.RightCurlyBracket],
])

export const isBlock = (item: Item): item is Block => 'prelude' in item

/**
 * Splits a sheet, or a `style` attribute, into rules and declarations, recovering from errors as CSS Syntax 3 says.
 * Where a parser recovers differently from the browser, a page can show the two of them different rules.
 */
export function parseSheet(css: string, kind: 'sheet' | 'attribute' = 'sheet'): Item[] {
  const top = { items: [] as Item[], takesDeclarations: kind === 'attribute' }
  const outer: (typeof top)[] = []
  const brackets: number[] = []
  let level = top
  // The item being read: its first token, and the end of the colon that follows a property's name.
  let [start, nameEnd, firstType, tokens, valueStart] = [0, 0, 0, 0, 0]

  const block = (end: number, items: Item[] | undefined): Block => {
    const isAtRule = tokens > 0 && firstType === Token.AtKeyword
    const name = isAtRule ? decodeName(css.slice(start + 1, nameEnd)).toLowerCase() : ''
    return { name, prelude: tokens > 0 ? css.slice(isAtRule ? nameEnd : start, end).trim() : '', items }
  }
  const finish = (end: number): void => {
    if (tokens > 0 && firstType === Token.AtKeyword) level.items.push(block(end, undefined))
    else if (valueStart > 0 && level.takesDeclarations) {
      const name = decodeName(css.slice(start, nameEnd))
      level.items.push({
        property: name.startsWith('--') ? name : name.toLowerCase(),
        value: css.slice(valueStart, end),
      })
    }
    tokens = valueStart = 0
  }
  const open = (end: number): void => {
    const items: Item[] = []
    const rule = block(end, items)
    level.items.push(rule)
    if (outer.push(level) > MAX_NESTING) throw new TooComplex()
    level = { items, takesDeclarations: level.takesDeclarations || /^(?:|scope|property)$/.test(rule.name) }
    tokens = valueStart = 0
  }

  tokenize(css, (type, from, to) => {
    if (type === Token.WhiteSpace || type === Token.Comment) return
    if (brackets.length === 0) {
      if (type === Token.Semicolon && (level.takesDeclarations || (tokens > 0 && firstType === Token.AtKeyword))) {
        return finish(from)
      }
      if (type === Token.RightCurlyBracket && level !== top) {
        finish(from)
        level = outer.pop() ?? top
        return
      }
      const inValue = level.takesDeclarations && valueStart > 0 && css.startsWith('--', start)
      if (type === Token.LeftCurlyBracket && !inValue && kind === 'sheet') return open(from)
      if (tokens === 0 && level === top && kind === 'sheet' && (type === Token.CDO || type === Token.CDC)) return
    }
    if (tokens === 0) [start, nameEnd, firstType] = [from, to, type]
    else if (tokens === 1 && firstType === Token.Ident && type === Token.Colon) valueStart = to
    tokens++
    const closer = CLOSER_OF.get(type)
    if (closer) brackets.push(closer)
    else if (brackets.length > 0 && type === brackets.at(-1)) brackets.pop()
  })
  finish(css.length)
  return top.items
}
