import { ident } from 'css-tree/utils'
import nthCheck from 'nth-check'
import { BYTES, TooComplex } from '../budget.ts'
import { attribute, type Element, wordsOf } from '../tree.ts'
import { type Combinator, has, places, related, type Scope, type Test } from './combinators.ts'
import { isRoot, simpleTest, stateTest } from './states.ts'
import { allValid, isMark, MAX_NESTING, parseValues, serialize, setOf, split, type Value, wordOf } from './values.ts'

export interface Selector {
  test: Test
  specificity: number
  /** A name, `#id`, `.class` or `[attribute` that every match has; '' if there is none. */
  key: string
  /** What it styles in place of the element: `before`, `slotted` and so on; '' for the element itself. */
  pseudo: string
}

export interface SelectorScope extends Scope {
  /** What `&` stands for. */
  parent?: Selector | undefined
  /** What `:scope` stands for. */
  root?: Test | undefined
}

/** A part of a compound selector. `matchesHost` marks those that can match a shadow tree's host. */
type Simple = Partial<Selector> & { matchesHost?: true }
type Step = Selector & { combinator: Combinator }

const [ID, CLASS, TYPE] = [1 << 20, 1 << 10, 1]
/** The steps that one simple selector is charged for the memory that its test keeps. */
const COMPILING = 64
const LEGACY_PSEUDO_ELEMENTS = setOf('before after first-line first-letter')
const PSEUDO_ELEMENTS = setOf(`marker placeholder selection backdrop cue file-selector-button part highlight target-text
  details-content spelling-error grammar-error picker picker-icon checkmark column scroll-marker scroll-button
  scroll-marker-group view-transition view-transition-group view-transition-image-pair view-transition-old
  view-transition-new`)
const ATTRIBUTE_FORM = /^w(?:[~|^$*]?=[ws]i?)?$/

/** Compiles a selector list. As in a browser, one invalid selector makes the whole list invalid. */
export const compileSelectors = (values: Value[], scope: SelectorScope): Selector[] | undefined =>
  allValid(split(values).map((selector) => complex(selector, scope)))

/** Compiles the selectors of a nested rule, where one without `&` is relative to the rule around it. */
export function compileNested(values: Value[], scope: SelectorScope): Selector[] | undefined {
  const names = (list: Value[]): boolean =>
    list.some((value) => isMark(value, '&') || (scope.root && wordOf(value) === 'scope') || names(value.children))
  const anchored = (selector: Value[]): Value[] => {
    const [first, ...rest] = selector
    if (!first || (names(selector) && !combinatorOf(first))) return selector
    return [...parseValues('&'), { ...first, spaced: true }, ...rest]
  }
  return allValid(split(values).map((selector) => complex(anchored(selector), scope)))
}

/** The selector that `:is()` makes of a list. */
export function anyOf(list: Selector[]): Selector {
  const selectors = list.filter(({ pseudo }) => !pseudo)
  return {
    test: (element) => selectors.some(({ test }) => test(element)),
    specificity: selectors.reduce((most, { specificity }) => Math.max(most, specificity), 0),
    key: selectors.every(({ key }) => key === selectors[0]?.key) ? (selectors[0]?.key ?? '') : '',
    pseudo: '',
  }
}

const combinatorOf = (value: Value): Combinator | undefined =>
  value.type === 'mark' && /^[>+~]$/.test(value.name) ? (value.name as Combinator) : undefined

function complex(values: Value[], scope: SelectorScope): Selector | undefined {
  const [first, ...rest] = stepsOf(values, scope) ?? []
  if (first?.combinator !== ' ') return undefined
  let selector: Selector = first
  for (const step of rest) {
    if (selector.pseudo) return undefined
    const placed = related(step.combinator, selector.test, scope)
    const test: Test = (element) => step.test(element) && placed(element)
    selector = { test, specificity: selector.specificity + step.specificity, key: step.key, pseudo: step.pseudo }
  }
  return selector
}

function stepsOf(values: Value[], scope: SelectorScope): Step[] | undefined {
  const parts: { combinator: Combinator; values: Value[] }[] = []
  for (const value of values) {
    const last = parts.at(-1)
    const combinator = combinatorOf(value)
    if (combinator) parts.push({ combinator, values: [] })
    else if (!last || (value.spaced && last.values.length > 0)) parts.push({ combinator: ' ', values: [value] })
    else last.values.push(value)
  }
  if (parts.length > MAX_NESTING) throw new TooComplex()
  return allValid(
    parts.map(({ combinator, values }) => {
      const selector = compound(values, scope)
      return selector && { combinator, ...selector }
    }),
  )
}

function compound(values: Value[], scope: SelectorScope): Selector | undefined {
  const simples = values.length > 0 ? simplesOf(values, scope) : undefined
  if (!simples) return undefined
  const tests = simples.flatMap(({ test }) => test ?? [])
  const keys = simples.flatMap(({ key }) => key || [])
  const { budget, tree } = scope
  budget.spend(COMPILING * simples.length)
  budget.keep(BYTES.selector * simples.length)
  const host = simples.every(({ matchesHost, pseudo }) => matchesHost || pseudo) ? undefined : tree.host
  return {
    test(element) {
      budget.spend((tests.length + 1) * (1 + (element.attrs.length >> 4)))
      for (const test of tests) if (!test(element)) return false
      return element !== host
    },
    specificity: simples.reduce((sum, { specificity = 0 }) => sum + specificity, 0),
    key: keys.find((key) => key[0] === '#') ?? keys.findLast((key) => key[0] === '.') ?? keys.at(-1) ?? '',
    pseudo: simples.map(({ pseudo = '' }) => pseudo).join(''),
  }
}

function simplesOf(values: Value[], scope: SelectorScope): Simple[] | undefined {
  const simples: (Simple | undefined)[] = []
  const queue = (isMark(values[0], '*') && isMark(values[1], '|') ? values.slice(2) : values).toReversed()
  for (let value = queue.pop(); value; value = queue.pop()) {
    if (isMark(value, ':')) {
      const isElement = isMark(queue.at(-1), ':') && queue.pop()
      const name = queue.pop()
      if (name?.type !== 'word' && name?.type !== 'function') return undefined
      simples.push(
        isElement || LEGACY_PSEUDO_ELEMENTS.has(name.name) ? pseudoElement(name, scope) : pseudoClass(name, scope),
      )
    } else if (simples.at(-1)?.pseudo) return undefined
    else if (isMark(value, '.')) simples.push(named('.', queue.pop(), scope))
    else if (value.type === 'hash') simples.push(named('#', parseValues(value.raw.slice(1))[0], scope))
    else if (value.name === '[') simples.push(attributeSelector(value, scope))
    else if (isMark(value, '&')) simples.push({ ...(scope.parent ?? { test: isRoot }), matchesHost: true })
    else if (simples.length > 0) return undefined
    else simples.push(isMark(value, '*') ? {} : named('', value, scope))
  }
  return allValid(simples)
}

function named(sign: '' | '.' | '#', name: Value | undefined, { tree, budget }: Scope): Simple | undefined {
  if (name?.type !== 'word') return undefined
  const key = sign + name.name
  const hasKey = ({ keys }: Element): boolean => {
    budget.spend(keys.length >> 3)
    return keys.includes(key)
  }
  if (!sign) return { key, specificity: TYPE, test: ({ keys }) => keys[0] === key }
  const exact: Test = (element) => {
    const written = attribute(element, sign === '#' ? 'id' : 'class') ?? ''
    budget.spend(written.length >> 4)
    return written === name.text || (sign === '.' && wordsOf(written).includes(name.text))
  }
  // Only quirks mode ignores the case of classes and ids.
  const test: Test = tree.quirks ? hasKey : (element) => hasKey(element) && exact(element)
  return { key, specificity: sign === '#' ? ID : CLASS, test }
}

function attributeSelector({ children }: Value, scope: Scope): Simple | undefined {
  const parts = isMark(children[0], '*') && isMark(children[1], '|') ? children.slice(2) : children
  const letter = ({ type, name }: Value, at: number) =>
    type === 'word' && name === 'i' && at > 2 && parts[at - 1]?.type !== 'mark' ? 'i' : type === 'mark' ? name : type[0]
  const [name] = parts
  if (!name || !ATTRIBUTE_FORM.test(parts.map(letter).join(''))) return undefined
  const written = `[${ident.encode(name.name)}${serialize(parts.slice(1))}]`
  return { specificity: CLASS, test: simpleTest(written, scope), key: `[${name.name}` }
}

function pseudoElement({ name, children }: Value, scope: SelectorScope): Simple | undefined {
  if (name === 'slotted') {
    const inner = compound(children, scope)
    return inner && { pseudo: name, specificity: inner.specificity + TYPE, test: inner.test }
  }
  const known = LEGACY_PSEUDO_ELEMENTS.has(name) || PSEUDO_ELEMENTS.has(name) || name.startsWith('-webkit-')
  return known ? { pseudo: name, specificity: TYPE } : undefined
}

function pseudoClass(value: Value, scope: SelectorScope): Simple | undefined {
  const { name, children } = value
  const { host } = scope.tree
  const ofClass = (test: Test | undefined): Simple | undefined => test && { test, specificity: CLASS }
  if (name === 'host') {
    const inner =
      children.length > 0 ? compound(children, { ...scope, tree: { ...scope.tree, host: undefined } }) : null
    if (inner === undefined) return undefined
    const test: Test = (element) => element === host && (inner?.test(element) ?? true)
    return { test, specificity: CLASS + (inner?.specificity ?? 0), matchesHost: true }
  }
  if (value.type === 'word') {
    const [, place] = /^(first|last|only)-of-type$/.exec(name) ?? []
    if (!place) return ofClass(name === 'scope' ? (scope.root ?? isRoot) : stateTest(name, scope))
    const placeOf = places(({ tagName }) => tagName, scope.budget)
    const ends = place === 'only' ? [false, true] : [place === 'last']
    return ofClass((element) => ends.every((fromEnd) => placeOf(element, fromEnd) === 0))
  }
  if (/^nth-(?:last-)?(?:child|of-type)$/.test(name)) return nth(value, scope)
  switch (name) {
    case 'is':
    case 'where':
    case '-webkit-any': {
      const any = anyOf(split(children).flatMap((selector) => complex(selector, scope) ?? []))
      return name === 'where' ? { ...any, specificity: 0 } : any
    }
    case 'not': {
      const list = compileSelectors(children, scope)
      const any = list?.every(({ pseudo }) => !pseudo) ? anyOf(list) : undefined
      return any && { specificity: any.specificity, test: (element) => !any.test(element) }
    }
    case 'has': {
      const list = allValid(split(children).map((selector) => (selector[0] ? stepsOf(selector, scope) : undefined)))
      const total = (steps: Step[]) => steps.reduce((sum, { specificity }) => sum + specificity, 0)
      return (
        list &&
        anyOf(list.map((steps) => ({ test: has(steps, scope), specificity: total(steps), key: '', pseudo: '' })))
      )
    }
    case 'lang':
      return ofClass(simpleTest(`:lang(${serialize(children)})`, scope))
    case 'dir':
      return ofClass((element) => (directionOf(element, scope) === 'rtl') === (wordOf(children[0]) === 'rtl'))
    default:
      return /^(?:state|host-context|active-view-transition-type)$/.test(name) ? ofClass(() => false) : undefined
  }
}

function directionOf(element: Element, { budget }: Scope): string | undefined {
  for (let at: Element | undefined = element; at; at = at.parent) {
    budget.spend(1)
    const direction = attribute(at, 'dir')
    if (direction) return direction.toLowerCase()
  }
  return undefined
}

function nth({ name, children }: Value, scope: SelectorScope): Simple | undefined {
  const of = children.findIndex((value) => wordOf(value) === 'of')
  const list = of < 0 ? null : compileSelectors(children.slice(of + 1), scope)
  const isAt = formulaOf(serialize(of < 0 ? children : children.slice(0, of)))
  if (!isAt || list === undefined) return undefined
  const among = list && anyOf(list)
  const ofType = name.endsWith('type')
  const placeOf = places((element) => (ofType ? element.tagName : (among?.test(element) ?? true) && ''), scope.budget)
  return {
    specificity: CLASS + (among?.specificity ?? 0),
    test(element) {
      const place = placeOf(element, name.includes('last'))
      return place !== undefined && isAt(place)
    },
  }
}

function formulaOf(text: string): ((index: number) => boolean) | undefined {
  try {
    return text.trim() ? nthCheck(text) : undefined
  } catch {
    return undefined
  }
}
