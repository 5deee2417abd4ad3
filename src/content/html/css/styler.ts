import { LRUCache } from 'lru-cache'
import { entryOf } from '../../maps.ts'
import type { Budget } from '../budget.ts'
import { attribute, type Element, type Tree } from '../tree.ts'
import { restingFrame } from './animation.ts'
import { type Computed, computeStyle, INITIAL_STYLE, Origin, type Source } from './cascade.ts'
import { BLACK, type Color } from './colors.ts'
import { type Container, matchesContainer } from './conditions.ts'
import { defaultsOf } from './defaults.ts'
import { hintsOf, legacyColor } from './hints.ts'
import type { Style } from './properties.ts'
import { type Rule, Rules } from './rules.ts'
import { Declarations, isFollowed } from './settings.ts'
import { type Declaration, isBlock, parseSheet } from './sheet.ts'
import type { Sheet } from './sources.ts'
import { weightOf } from './values.ts'
import { Variables } from './variables.ts'

/** A rule that matched, and whether it came from a shadow tree inside the element's own. */
export interface Match {
  rule: Rule
  fromShadow: boolean
}

/** An element's surroundings, as far as the cascade needs them. */
export interface Surroundings {
  tree: Tree
  parent: Computed
  container: Container | undefined
  /** The shadow tree that the element is slotted into. */
  slottedInto: Tree | undefined
}

const HINT_LAYER = Number.NEGATIVE_INFINITY
const NO_MATCHES: Match[] = []

const declarationsIn = (css: string): Declaration[] =>
  parseSheet(css, 'attribute').filter((item): item is Declaration => !isBlock(item) && isFollowed(item))

const browserStyles = new LRUCache<string, Declarations>({
  max: 500,
  memoMethod: (css) => new Declarations(false, declarationsIn(css)),
})

/** Gives the elements of one page their computed styles. */
export class Styler {
  readonly #rules = new Map<Tree, Rules>()
  readonly #attributes = new Map<string, Declarations>()
  readonly #shortKeys = new Map<string, string>()
  readonly #budget: Budget
  readonly #readsAttributes: boolean
  /** The root that documents without rules share, since a page may have a frame for every thirty bytes. */
  readonly #plainRoot: Computed
  #linkColor: string | undefined
  #bodyColor: Color = BLACK

  /** Without `sheets`, the styles in attributes are left out too, and nothing is inherited, so styles cannot multiply. */
  constructor(sheets: ReadonlyMap<Tree, Sheet[]> | undefined, budget: Budget) {
    this.#budget = budget
    this.#readsAttributes = sheets !== undefined
    this.#plainRoot = this.#root(INITIAL_STYLE, undefined)
    for (const [tree, list] of sheets ?? []) if (list.length > 0) this.#rules.set(tree, new Rules(list, tree, budget))
  }

  /** What the root element of a document inherits from. */
  rootOf(tree: Tree): Computed {
    const meta = tree.elements.find(
      (element) => element.tagName === 'meta' && attribute(element, 'name') === 'color-scheme',
    )
    const isDark = meta && /^\s*(?:only\s+)?dark(?:\s+only)?\s*$/i.test(attribute(meta, 'content') ?? '')
    const rules = this.#rules.get(tree)
    if (!isDark && !rules && !tree.quirks) return this.#plainRoot
    return this.#root(isDark ? { ...INITIAL_STYLE, colorScheme: 'dark' } : INITIAL_STYLE, rules)
  }

  #root(style: Style, rules: Rules | undefined): Computed {
    const variables = new Variables(rules?.registered ?? new Map(), undefined, this.#budget)
    return { style, variables, rootFontSize: undefined, borrowed: [], inherited: ['colorScheme'], children: new Map() }
  }

  /** The rules for an element and its pseudo-elements. */
  match(element: Element, { tree, parent, container, slottedInto }: Surroundings): Match[] {
    if (this.#rules.size === 0) return NO_MATCHES
    const matches: Match[] = []
    const holds = (query: Rule['containers'][number]): boolean => {
      this.#budget.spend(16 + weightOf(query) + (container?.depth ?? 0))
      return matchesContainer(query, container, parent.variables)
    }
    const collect = (from: Tree | undefined, slotted: boolean): void => {
      for (const rule of (from && this.#rules.get(from)?.matching(element)) ?? []) {
        if ((rule.pseudo === 'slotted') !== slotted || !rule.containers.every(holds)) continue
        matches.push({ rule, fromShadow: from !== tree })
      }
    }
    collect(tree, false)
    if (element.inner?.host) collect(element.inner, false)
    collect(slottedInto, true)
    return matches
  }

  styleOf(element: Element, matches: Match[], { tree, parent }: Surroundings): Computed {
    const own = matches.length > 0 ? matches.filter(({ rule }) => !rule.pseudo || rule.pseudo === 'slotted') : matches
    const defaults = defaultsOf(element, tree.quirks, this.#bodyColor)
    const hints = this.#readsAttributes ? hintsOf(element, this.#linkColor) : []
    const inline = (this.#readsAttributes && attribute(element, 'style')) || ''
    const key =
      inline || hints.length > 0
        ? `${defaults}\0${hints.map(({ property, value }) => `${property}:${value}\0`).join('')}\0${inline}`
        : defaults
    const shared = this.#share(this.#readsAttributes ? parent : this.#plainRoot, key, own, tree, () => {
      const sources: Source[] = [
        { declarations: browserStyles.memo(defaults), origin: Origin.browser, layer: 0, specificity: 0 },
      ]
      if (hints.length > 0) {
        sources.push({
          declarations: new Declarations(false, hints),
          origin: Origin.shadow,
          layer: HINT_LAYER,
          specificity: 0,
        })
      }
      if (inline) {
        const specificity = Number.POSITIVE_INFINITY
        sources.push({ declarations: this.#attribute(inline, tree), origin: Origin.page, layer: 1, specificity })
      }
      return sources
    })
    if (element.tagName === 'body') {
      this.#linkColor = legacyColor(attribute(element, 'link') ?? '')
      this.#bodyColor = shared.style.color
    }
    return shared
  }

  /** The style of a pseudo-element, if any rule gives it one. */
  pseudoStyleOf(pseudo: string, matches: Match[], parent: Computed, tree: Tree): Computed | undefined {
    const own = matches.length > 0 ? matches.filter(({ rule }) => rule.pseudo === pseudo) : matches
    return own.length > 0 ? this.#share(parent, '', own, tree, () => []) : undefined
  }

  /** A short stand-in for a long key, since a key that is put together has to be hashed anew each time. */
  #shortFor(key: string): string {
    return entryOf(this.#shortKeys, key, () => String(this.#shortKeys.size))
  }

  #attribute(css: string, { quirks }: Tree): Declarations {
    return entryOf(this.#attributes, quirks ? ` ${css}` : css, () => new Declarations(quirks, declarationsIn(css)))
  }

  #share(parent: Computed, ownKey: string, matches: Match[], tree: Tree, ownSources: () => Source[]): Computed {
    const key =
      matches.length > 0 ? matches.reduce((ids, { rule }) => `${ids} ${rule.id}`, this.#shortFor(ownKey)) : ownKey

    const known = parent.children.get(key)
    if (known?.borrowed.every((longhand) => known.style[longhand] === parent.style[longhand])) return known
    const sources = ownSources()
    for (const { rule, fromShadow } of matches) {
      const { declarations, layer, specificity } = rule
      sources.push({ declarations, origin: fromShadow ? Origin.shadow : Origin.page, layer: layer.rank, specificity })
    }
    const shared = this.#compute(sources, parent, tree)
    parent.children.set(key, shared)
    return shared
  }

  #compute(sources: Source[], parent: Computed, tree: Tree): Computed {
    const still = computeStyle(sources, parent, tree.quirks, this.#budget)
    if (still.style.animationName === INITIAL_STYLE.animationName) return still
    const frame = still.style.animationName.flatMap((name, at) => {
      const frames = (name !== null && this.#rules.get(tree)?.keyframes.get(name)) || []
      for (const { prelude, items = [] } of frames) this.#budget.spend(1 + prelude.length + items.length)
      return restingFrame(still.style, frames, at)
    })
    if (frame.length === 0) return still
    this.#budget.spend(frame.reduce((size, { value }) => size + 1 + value.length, 0))
    const animated = {
      declarations: new Declarations(false, frame),
      origin: Origin.animation,
      layer: 0,
      specificity: 0,
    }
    return computeStyle([...sources, animated], parent, tree.quirks, this.#budget)
  }
}
