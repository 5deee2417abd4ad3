import { compile, type Options } from 'css-select'
import { attribute, type Element, hasAttribute, isElement, isText, type Node, ownText } from '../tree.ts'
import type { Scope, Test } from './combinators.ts'
import { setOf, tableOf } from './values.ts'

/** States that nothing is in when a page is first drawn. */
const NEVER = setOf(`hover active focus focus-visible focus-within visited target target-current fullscreen modal
  popover-open autofill picture-in-picture user-valid user-invalid indeterminate out-of-range in-range
  active-view-transition xr-overlay past current future window-inactive
  -webkit-autofill -webkit-full-screen -webkit-full-screen-ancestor -webkit-drag`)

/** Those that css-select answers as a browser would. */
const DELEGATED = setOf('link any-link checked disabled enabled required optional')

const FIELD = /^(?:input|textarea|select)$/
const isBlank = (element: Element): boolean =>
  !(element.tagName === 'input' ? attribute(element, 'value') : ownText(element))
const isInvalid: Test = (element) =>
  FIELD.test(element.tagName) && hasAttribute(element, 'required') && isBlank(element)
const isEditable: Test = (element) =>
  /^(?:input|textarea)$/.test(element.tagName)
    ? !hasAttribute(element, 'readonly') && !hasAttribute(element, 'disabled')
    : /^(?:|true|plaintext-only)$/i.test(attribute(element, 'contenteditable') ?? 'false')

export const isRoot: Test = (element) => element.parentNode?.nodeName === '#document'

const STATES = tableOf<Test>({
  root: isRoot,
  empty: ({ childNodes }) => !childNodes.some((node) => isElement(node) || isText(node)),
  'first-child': ({ previous }) => !previous,
  'last-child': ({ next }) => !next,
  'only-child': ({ previous, next }) => !previous && !next,
  // No script runs, so no custom element is ever defined.
  defined: ({ tagName }) => !tagName.includes('-'),
  open: (element) => /^(?:details|dialog)$/.test(element.tagName) && hasAttribute(element, 'open'),
  default: (element) => hasAttribute(element, 'checked') || hasAttribute(element, 'selected'),
  'placeholder-shown': (element) => hasAttribute(element, 'placeholder') && isBlank(element),
  invalid: isInvalid,
  valid: (element) => (FIELD.test(element.tagName) || element.tagName === 'form') && !isInvalid(element),
  'read-write': isEditable,
  'read-only': (element) => !isEditable(element),
})

/** The test for a pseudo-class that looks at one element's state, or nothing if Chromium has no such pseudo-class. */
export function stateTest(name: string, scope: Scope): Test | undefined {
  if (NEVER.has(name)) return () => false
  if (name === '-webkit-any-link') return stateTest('any-link', scope)
  if (DELEGATED.has(name)) return simpleTest(`:${name}`, scope)
  const test = STATES.get(name)
  if (!test || name.endsWith('-child')) return test
  return (element) => {
    scope.budget.spend(element.childNodes.length >> 4)
    return test(element)
  }
}

/** An attribute selector, `:lang()` or a form state, by css-select. Each look at the tree is charged. */
export function simpleTest(selector: string, { tree, budget }: Scope): Test {
  const charged = <T>(result: T, steps: number): T => {
    budget.spend(steps)
    return result
  }
  const attributeOf = (element: Element, name: string): string | undefined => {
    const value = element.attrs.find((candidate) => candidate.name.toLowerCase() === name)?.value
    return charged(value, element.attrs.length + ((value?.length ?? 0) >> 4))
  }
  const childrenOf = (node: Node): Node[] => (isElement(node) ? charged(node.childNodes, node.childNodes.length) : [])
  const parentOf = (node: Node): Element | null => charged((isElement(node) && node.parent) || null, 1)
  const adapter: Options<Node, Element>['adapter'] = {
    isTag: isElement,
    getName: ({ tagName }) => tagName,
    getAttributeValue: attributeOf,
    hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
    getParent: parentOf,
    getChildren: childrenOf,
    getSiblings: (node) => childrenOf(parentOf(node) ?? node),
    getText: (node) => (isText(node) ? node.value : ''),
    removeSubsets: (nodes) => nodes,
  }
  let test: Test | undefined
  // Compiled on first use, since most selectors are never tried.
  return (element) => {
    test ??= compileOrNever(selector, { adapter, quirksMode: tree.quirks })
    return test(element)
  }
}

function compileOrNever(selector: string, options: Options<Node, Element>): Test {
  try {
    return compile(selector, options)
  } catch {
    return () => false
  }
}
