import { append, entryOf } from '../../maps.ts'
import { type Budget, BYTES } from '../budget.ts'
import type { Element, Tree } from '../tree.ts'
import { related, type Test } from './combinators.ts'
import { isSupported, matchesMedia } from './conditions.ts'
import { anyOf, compileNested, compileSelectors, type Selector, type SelectorScope } from './selectors.ts'
import { Declarations, isFollowed } from './settings.ts'
import { type Block, type Declaration, type Item, isBlock, parseSheet } from './sheet.ts'
import { importOf, type Sheet } from './sources.ts'
import { parseValues, serialize, split, urlOf, type Value, weightOf, wordOf } from './values.ts'

/** A cascade layer. Its rank is known once every sheet has been read. */
export interface Layer {
  rank: number
  inner: Map<string | symbol, Layer>
}

export interface Rule extends Selector {
  id: number
  layer: Layer
  /** The `@container` queries around it. */
  containers: Value[][]
  declarations: Declarations
}

/** Where in a sheet a rule stands. */
interface Place {
  sheet: Sheet
  layer: Layer
  containers: Value[][]
  scope: SelectorScope
  /** Whether an element lies within the limits that `@scope` or `@namespace` set. */
  within: Test | undefined
}

const NO_RULES: Rule[] = []
const FOLLOWED_PSEUDOS = /^(?:|before|after|marker|placeholder|first-line|details-content|slotted)$/
const NAME = /[.#][\w\u0080-\uffff-]+/g
const PLAIN_BRACKETS = /\([^()"'\\/]*\)|\[[\w\s=~|^$*-]*(?:"[^"\\]*"|'[^'\\]*')?\]/g

/** Makes each rule's id unique across the trees of a page. */
let ruleCount = 0

const newLayer = (): Layer => ({ rank: 0, inner: new Map() })

/** The rules of one tree's style sheets, merged by selector and filed by what their matches must have. */
export class Rules {
  readonly keyframes = new Map<string, Block[]>()
  /** The initial values that `@property` gives. */
  readonly registered = new Map<string, Value[]>()
  readonly #byKey = new Map<string, Rule[]>()
  readonly #byAttribute = new Map<string, Rule[]>()
  readonly #merged = new Map<Layer, Map<string, Rule[]>>()
  readonly #tree: Tree
  readonly #budget: Budget
  #count = 0

  constructor(sheets: Sheet[], tree: Tree, budget: Budget) {
    this.#tree = tree
    this.#budget = budget
    const layer = newLayer()
    for (const sheet of sheets) {
      this.#addSheet({ sheet, layer, containers: [], scope: { tree, budget }, within: undefined })
    }
    rankLayers(layer)
  }

  /** The rules that match an element or one of its pseudo-elements. */
  matching(element: Element): Rule[] {
    const found: Rule[] = []
    const collect = (rules = NO_RULES): void => {
      for (const rule of rules) if (rule.test(element)) found.push(rule)
    }
    collect(this.#byKey.get(''))
    for (const key of element.keys) collect(this.#byKey.get(key))
    if (this.#byAttribute.size > 0)
      for (const { name } of element.attrs) collect(this.#byAttribute.get(name.toLowerCase()))
    return found
  }

  #addSheet(start: Place): void {
    let place = start
    this.#budget.spend(place.sheet.css.length)
    this.#budget.keep(BYTES.sheetCharacter * place.sheet.css.length)
    const items = parseSheet(place.sheet.css).filter(isBlock)
    let mayImport = true
    for (const block of items) {
      mayImport &&= !block.items
      if (block.name === 'import' && mayImport) this.#addImport(block, start)
      else if (block.name === 'namespace' && mayImport) place = inNamespace(block, place)
      else this.#addBlock(block, place)
    }
  }

  #addImport(block: Block, place: Place): void {
    const { address, layer, supports, media } = importOf(block)
    const sheet = place.sheet.imports.get(address)
    if (!sheet || !matchesMedia(media) || (supports && !this.#supports([supports], place))) return
    this.#addSheet({ ...place, sheet, layer: layer ? layerIn(place, layer) : place.layer })
  }

  #values(css: string): Value[] {
    const values = parseValues(css)
    this.#budget.keep(BYTES.token * weightOf(values))
    return values
  }

  #supports(condition: Value[], { scope }: Place): boolean {
    this.#budget.spend(200 * condition.length)
    return isSupported(condition, (selector) => compileSelectors(selector, scope) !== undefined)
  }

  #addItems(items: Item[], place: Place, rulesOf: () => Rule[]): void {
    let rules: Rule[] | undefined
    for (const item of items) {
      if (isBlock(item)) this.#addBlock(item, place, rulesOf)
      else if (isFollowed(item)) {
        rules ??= rulesOf()
        this.#budget.spend(rules.length)
        this.#budget.keep(BYTES.entry * rules.length)
        this.#count++
        for (const rule of rules) rule.declarations.add(item, this.#count)
      }
    }
  }

  #addBlock(block: Block, place: Place, outerRules?: () => Rule[]): void {
    const { name, items } = block
    if (!name) {
      this.#addStyleRule(block, place)
      return
    }
    const prelude = this.#values(block.prelude)
    const inside = (inner: Place): void => {
      const { parent } = inner.scope
      const rulesOf = inner === place && outerRules ? outerRules : () => this.#file(parent ? [parent] : [], inner)
      this.#addItems(items ?? [], inner, rulesOf)
    }
    if (name === 'media' && matchesMedia(prelude)) inside(place)
    else if (name === 'supports' && this.#supports(prelude, place)) inside(place)
    else if (name === 'container') inside({ ...place, containers: [...place.containers, prelude] })
    else if (name === 'scope') inside(scoped(prelude, place))
    else if (name === 'layer' && items) inside({ ...place, layer: layerIn(place, prelude) })
    else if (name === 'layer') for (const path of split(prelude)) layerIn(place, path)
    else if (/^(?:-webkit-)?keyframes$/.test(name))
      this.keyframes.set(prelude[0]?.text ?? '', items?.filter(isBlock) ?? [])
    else if (name === 'property') {
      const initial = items?.find((item): item is Declaration => !isBlock(item) && item.property === 'initial-value')
      if (initial) this.registered.set(prelude[0]?.text ?? '', this.#values(initial.value))
    }
  }

  #addStyleRule({ prelude, items = [] }: Block, place: Place): void {
    const nests = items.some(isBlock)
    if (!nests && !(items.some((item) => !isBlock(item) && isFollowed(item)) && this.#mayMatch(prelude))) return
    const mergeable = !place.scope.parent && !place.within && place.containers.length === 0
    const merged = entryOf(this.#merged, place.layer, () => new Map<string, Rule[]>())
    const known = mergeable ? merged.get(prelude) : undefined
    if (known && !nests) {
      this.#addItems(items, place, () => known)
      return
    }
    const selectors = (place.scope.parent ? compileNested : compileSelectors)(parseValues(prelude), place.scope)
    if (!selectors) return
    const rules = known ?? this.#file(selectors, place)
    if (mergeable) merged.set(prelude, rules)
    this.#addItems(
      items,
      nests ? { ...place, scope: { ...place.scope, parent: anyOf(selectors) } } : place,
      () => rules,
    )
  }

  /** Most rules of a site's sheet name a class that this page lacks. They are dropped before they are parsed. */
  #mayMatch(prelude: string): boolean {
    const plain = prelude.replace(PLAIN_BRACKETS, '*').toLowerCase()
    if (/[\\(["'/\0]/.test(plain)) return true
    return plain.split(',').some((selector) => selector.match(NAME)?.every((key) => this.#tree.keys.has(key)) ?? true)
  }

  #file(selectors: Selector[], { layer, containers, within }: Place): Rule[] {
    this.#budget.keep(BYTES.selector * selectors.length)
    return selectors
      .filter(({ pseudo }) => FOLLOWED_PSEUDOS.test(pseudo))
      .map(({ test, specificity, key, pseudo }) => {
        const rule: Rule = {
          test: within ? (element) => test(element) && within(element) : test,
          specificity,
          key,
          pseudo,
          id: ruleCount++,
          layer,
          containers,
          declarations: new Declarations(this.#tree.quirks),
        }
        if (key.startsWith('[')) append(this.#byAttribute, key.slice(1), rule)
        else append(this.#byKey, key, rule)
        return rule
      })
  }
}

/** After `@namespace url(…)`, a sheet's rules match only elements in that namespace. */
function inNamespace({ prelude }: Block, place: Place): Place {
  const [first] = parseValues(prelude)
  const namespace = urlOf(first) ?? first?.text
  return wordOf(first) ? place : { ...place, within: ({ namespaceURI }) => namespaceURI === namespace }
}

function layerIn({ layer: outer, scope }: Place, path: Value[]): Layer {
  const names = path.length > 0 ? serialize(path).trim().split('.') : [Symbol('anonymous')]
  scope.budget.keep(BYTES.layer * names.length)
  let layer = outer
  for (const name of names) layer = entryOf(layer.inner, name, newLayer)
  return layer
}

/** A layer outranks those declared before it, and those inside it. The rules in no layer have rank 0. */
function rankLayers(root: Layer): void {
  const pending = [root]
  for (let layer = pending.pop(), rank = 0; layer; layer = pending.pop()) {
    layer.rank = rank--
    for (const inner of layer.inner.values()) pending.push(inner)
  }
}

/** The place inside `@scope (start) to (end)`. */
function scoped(prelude: Value[], place: Place): Place {
  const to = prelude.findIndex((value) => wordOf(value) === 'to')
  const compile = place.scope.parent ? compileNested : compileSelectors
  const root: Test =
    prelude[0] && to !== 0
      ? anyOf(compile(prelude[0].children, place.scope) ?? []).test
      : (element) => element === place.sheet.owner?.parent
  // Among rules of equal specificity a scoped one wins, whatever the order; half a point does that.
  const scope = { ...place.scope, root, parent: { test: root, specificity: 0.5, key: '', pseudo: '' } }
  if (to < 0) return { ...place, scope }
  const isLimit = anyOf(compileNested(prelude[to + 1]?.children ?? [], scope) ?? []).test
  const isPastLimit = related(' ', isLimit, scope)
  const within: Test = (element) => !isLimit(element) && !isPastLimit(element) && (place.within?.(element) ?? true)
  return { ...place, scope, within }
}
