import { type Budget, BYTES } from '../budget.ts'
import type { Context } from './grammar.ts'
import { LONGHANDS, type Longhand, PROPERTIES, type Style } from './properties.ts'
import { type Declarations, type Setting, wideKeyword } from './settings.ts'
import { expand } from './shorthands.ts'
import { type Value, weightOf } from './values.ts'
import { Variables } from './variables.ts'

/** Where declarations come from, weakest first. `!important` turns the order around. */
export const Origin = { browser: 0, shadow: 1, page: 2, animation: 3 } as const

/** Declarations that apply to an element, with their weight in the cascade. */
export interface Source {
  declarations: Declarations
  origin: number
  layer: number
  specificity: number
}

/** A computed style, shared by all the elements that inherit the same and match the same rules. */
export interface Computed {
  style: Style
  variables: Variables
  /** The font size of the root element; absent above it. */
  rootFontSize: number | undefined
  /** The longhands that took the parent's value only because a declaration said `inherit`. */
  borrowed: Longhand[]
  /** The longhands that children inherit, and that were set here or above. */
  inherited: Longhand[]
  /** The styles of its children, by what they match. Elements that hand down the same share them. */
  children: Map<string, Computed>
}

interface Candidate {
  setting: Setting
  source: Source
}

type Draft = Record<Longhand, unknown>

const REFERRED_TO: Longhand[] = ['colorScheme', 'fontSize', 'color']

export const INITIAL_STYLE = {
  ...Object.fromEntries(LONGHANDS.map((longhand) => [longhand, PROPERTIES[longhand].initial])),
} as Style

/** CSS Cascade 5, section 6.1. Positive if `a` wins. */
function compare(a: Candidate, b: Candidate): number {
  if (a.setting.important !== b.setting.important) return a.setting.important ? 1 : -1
  const direction = a.setting.important ? -1 : 1
  // The `style` attribute beats every layer, important or not.
  const isAttribute = (candidate: Candidate) => Number(candidate.source.specificity === Number.POSITIVE_INFINITY)
  return (
    direction * (a.source.origin - b.source.origin) ||
    isAttribute(a) - isAttribute(b) ||
    direction * (a.source.layer - b.source.layer) ||
    a.source.specificity - b.source.specificity ||
    a.setting.order - b.setting.order
  )
}

function winnersOf(sources: Source[], budget: Budget): Map<Setting['property'], Candidate> {
  const winners = new Map<Setting['property'], Candidate>()
  for (const source of sources) {
    const settings = source.declarations.settings(budget)
    budget.spend(1 + settings.length)
    for (const setting of settings) {
      const [candidate, best] = [{ setting, source }, winners.get(setting.property)]
      if (!best || compare(candidate, best) > 0) winners.set(setting.property, candidate)
    }
  }
  return winners
}

/** The winning value, after `revert` and `revert-layer` have handed the choice down. */
function settle(winner: Candidate, sources: Source[], budget: Budget): Setting | undefined {
  let current: Candidate | undefined = winner
  while (current?.setting.value === 'revert' || current?.setting.value === 'revert-layer') {
    const { origin, layer }: Source = current.source
    const byLayer: boolean = current.setting.value === 'revert-layer'
    const below: Source[] = sources.filter((source) =>
      byLayer
        ? source.origin < origin || (source.origin === origin && source.layer < layer)
        : source.origin === Origin.browser,
    )
    budget.spend(sources.length)
    current = winnersOf(below, budget).get(winner.setting.property)
  }
  return current?.setting
}

export function computeStyle(sources: Source[], parent: Computed, quirks: boolean, budget: Budget): Computed {
  const longhands = new Map<Longhand, Setting>()
  const declared = new Map<string, Value[] | undefined>()
  for (const [property, winner] of winnersOf(sources, budget)) {
    const setting = settle(winner, sources, budget)
    if (!setting) continue
    if (!property.startsWith('--')) longhands.set(property as Longhand, setting)
    else if (typeof setting.value !== 'string') declared.set(property, setting.value)
    else if (setting.value === 'initial') declared.set(property, undefined)
  }
  budget.keep(BYTES.style + BYTES.setting * declared.size)
  const variables = declared.size > 0 ? new Variables(declared, parent.variables, budget) : parent.variables
  const style: Draft = { ...INITIAL_STYLE }
  let { inherited } = parent
  for (const longhand of inherited) style[longhand] = parent.style[longhand]
  const borrowed: Longhand[] = []
  let handsDownAlike = variables === parent.variables && parent.rootFontSize !== undefined

  const { fontSize, color } = parent.style
  const context: Context = { fontSize, color, quirks, dark: false, rootFontSize: parent.rootFontSize ?? fontSize }
  const apply = (longhand: Longhand, setting: Setting | undefined): void => {
    const value = setting && valueFor(longhand, setting, variables, quirks)
    if (value === 'inherit') {
      borrowed.push(longhand)
      style[longhand] = parent.style[longhand]
    } else if (value === 'initial') style[longhand] = PROPERTIES[longhand].initial
    else if (typeof value === 'object') {
      const weight = weightOf(value)
      budget.spend(weight)
      budget.keep(BYTES.computedToken * weight)
      const parsed = PROPERTIES[longhand].parse(value, context)
      if (parsed !== undefined) style[longhand] = parsed
    }
    if (!PROPERTIES[longhand].inherits || style[longhand] === parent.style[longhand]) return
    handsDownAlike = false
    if (!inherited.includes(longhand)) inherited = inherited.concat(longhand)
  }
  for (const longhand of REFERRED_TO) {
    apply(longhand, longhands.get(longhand))
    longhands.delete(longhand)
    context.dark = style.colorScheme === 'dark'
  }
  context.fontSize = (style as Style).fontSize
  context.color = (style as Style).color
  context.rootFontSize = parent.rootFontSize ?? context.fontSize
  for (const [longhand, setting] of longhands) apply(longhand, setting)
  const children = handsDownAlike ? parent.children : new Map()
  return { style: style as Style, variables, rootFontSize: context.rootFontSize, borrowed, inherited, children }
}

/** A value that turns out invalid once its variables are in leaves the property unset. It does not yield to others. */
function valueFor(longhand: Longhand, setting: Setting, variables: Variables, quirks: boolean): Setting['value'] {
  const { value, deferred } = setting
  if (!deferred || typeof value === 'string') return value
  const values = variables.substitute(value)
  if (!values) return 'unset'
  const parts = expand(deferred, values, quirks)
  return wideKeyword(values) ?? (parts ? (parts[deferred.longhands.indexOf(longhand)] ?? 'initial') : 'unset')
}
