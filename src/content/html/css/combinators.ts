import { type Budget, BYTES } from '../budget.ts'
import { contains, type Element, type Tree } from '../tree.ts'

export type Test = (element: Element) => boolean
export type Combinator = ' ' | '>' | '+' | '~'

/** Where a selector is matched, and at whose cost. */
export interface Scope {
  tree: Tree
  budget: Budget
}

/**
 * Elements are tested in document order, so each search remembers where the last one ended and stops there. Without
 * that, `a b c` takes time cubic in the depth of the page, and `a ~ b` quadratic in its breadth.
 */
export function related(combinator: Combinator, test: Test, { tree, budget }: Scope): Test {
  const { host } = tree
  if (combinator === '+') return ({ previous }) => previous !== undefined && test(previous)
  if (combinator === '~') return followsMatch(test, budget)
  if (combinator === '>') {
    return (element) =>
      (element.parent || host) !== undefined && element !== host && test(element.parent ?? (host as Element))
  }
  const inside = insideMatch(test, budget)
  return host ? (element) => element !== host && (test(host) || inside(element)) : inside
}

function insideMatch(test: Test, budget: Budget): Test {
  let hit: Element | undefined
  // Neither this element nor any above it matches.
  let miss: Element | undefined
  return ({ parent }) => {
    if (parent && hit && contains(hit, parent)) return true
    for (let above = parent; above && !(miss && contains(above, miss)); above = above.parent) {
      budget.spend(1)
      if (!test(above)) continue
      hit = above
      return true
    }
    miss = parent
    return false
  }
}

function followsMatch(test: Test, budget: Budget): Test {
  const searches = new Map<Element | undefined, { next: Element | undefined; hit: Element | undefined }>()
  return (element) => {
    if (!element.previous) return false
    let search = searches.get(element.parent)
    if (!search) {
      budget.keep(BYTES.entry)
      search = { next: firstSibling(element, budget), hit: undefined }
      searches.set(element.parent, search)
    }
    for (; !search.hit && search.next && search.next.order < element.order; search.next = search.next.next) {
      if (test(search.next)) search.hit = search.next
    }
    return search.hit !== undefined && search.hit.order < element.order
  }
}

function firstSibling(element: Element, budget: Budget): Element {
  let first = element
  for (; first.previous; first = first.previous) budget.spend(1)
  return first
}

/** `:has()`, answered for the whole tree at once by working back from the elements that its last part matches. */
export function has(steps: { combinator: Combinator; test: Test }[], { tree, budget }: Scope): Test {
  let anchors: ReadonlySet<Element> | undefined
  const findAnchors = (): ReadonlySet<Element> => {
    let candidates: Iterable<Element> = tree.elements
    let reached = new Set<Element>()
    for (const { combinator, test } of steps.toReversed()) {
      const link = combinator === ' ' || combinator === '>' ? 'parent' : 'previous'
      reached = new Set()
      for (const candidate of candidates) {
        if (!test(candidate)) continue
        for (let from = candidate[link]; from && !reached.has(from); from = from[link]) {
          budget.spend(1)
          reached.add(from)
          if (combinator === '>' || combinator === '+') break
        }
      }
      candidates = reached
    }
    budget.keep(BYTES.entry * reached.size)
    return reached
  }
  return (element) => {
    anchors ??= findAnchors()
    return anchors.has(element)
  }
}

/** An element's place, from 0, among the siblings that share its group. Each family is counted once. */
export function places(groupOf: (element: Element) => string | false, budget: Budget) {
  const known = new Map<Element, { index: number; group: { size: number } } | undefined>()
  return (element: Element, fromEnd: boolean): number | undefined => {
    if (!known.has(element)) {
      const groups = new Map<string, { size: number }>()
      for (let sibling: Element | undefined = firstSibling(element, budget); sibling; sibling = sibling.next) {
        budget.spend(4)
        budget.keep(BYTES.entry)
        const name = groupOf(sibling)
        const group = name === false ? undefined : (groups.get(name) ?? { size: 0 })
        if (group) groups.set(name as string, group)
        known.set(sibling, group && { index: group.size++, group })
      }
    }
    const place = known.get(element)
    return place && (fromEnd ? place.group.size - 1 - place.index : place.index)
  }
}
