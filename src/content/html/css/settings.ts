import { type Budget, BYTES } from '../budget.ts'
import type { Longhand } from './properties.ts'
import type { Declaration } from './sheet.ts'
import { EXPANSIONS, type Expansion, expand } from './shorthands.ts'
import { isMark, parseValues, setOf, type Value, weightOf, wordOf } from './values.ts'
import { needsSubstitution } from './variables.ts'

/** A valid declaration's say on one longhand or custom property. */
export interface Setting {
  property: Longhand | `--${string}`
  /** A CSS-wide keyword, or the value. */
  value: string | Value[]
  /** Set while the value still holds `var()`: it can be checked and shared out only for a given element. */
  deferred: Expansion | undefined
  important: boolean
  order: number
}

const WIDE_KEYWORDS = setOf('initial inherit unset revert revert-layer')

export const isFollowed = ({ property }: Declaration): boolean => EXPANSIONS.has(property) || property.startsWith('--')

export function wideKeyword(values: Value[]): string | undefined {
  const word = values.length === 1 ? wordOf(values[0]) : undefined
  return word && WIDE_KEYWORDS.has(word) ? word : undefined
}

function settingsOf(property: string, values: Value[], order: number, quirks: boolean): Setting[] {
  const important = isMark(values.at(-2), '!') && wordOf(values.at(-1)) === 'important'
  if (important) values.length -= 2
  if (values.some((part) => isMark(part, '!'))) return []
  const keyword = wideKeyword(values)
  const expansion = EXPANSIONS.get(property)
  const setting = (property: Setting['property'], value: Setting['value'], deferred?: Expansion): Setting => ({
    property,
    value,
    deferred,
    important,
    order,
  })
  if (!expansion) return property.startsWith('--') ? [setting(property as `--${string}`, keyword ?? values)] : []
  if (keyword) return expansion.longhands.map((longhand) => setting(longhand, keyword))
  if (needsSubstitution(values)) return expansion.longhands.map((longhand) => setting(longhand, values, expansion))
  const parts = expand(expansion, values, quirks)
  return parts ? expansion.longhands.map((longhand, at) => setting(longhand, parts[at] ?? 'initial')) : []
}

/** The declarations of one selector, or of one attribute. They are parsed when an element first matches. */
export class Declarations {
  readonly #quirks: boolean
  readonly #written: { declaration: Declaration; order: number }[] = []
  #settings: Setting[] | undefined

  constructor(quirks: boolean, declarations: Declaration[] = []) {
    this.#quirks = quirks
    for (const [order, declaration] of declarations.entries()) this.add(declaration, order)
  }

  add(declaration: Declaration, order: number): void {
    this.#written.push({ declaration, order })
  }

  /** The last word on each property, so that a selector repeated a thousand times costs an element no more. */
  settings(budget: Budget): Setting[] {
    if (!this.#settings) {
      const last = new Map<string, Setting>()
      for (const { declaration, order } of this.#written) {
        const values = parseValues(declaration.value)
        budget.keep(BYTES.token * weightOf(values))
        for (const setting of settingsOf(declaration.property, values, order, this.#quirks)) {
          last.set(setting.important ? `!${setting.property}` : setting.property, setting)
        }
      }
      budget.keep(BYTES.setting * last.size)
      this.#settings = [...last.values()]
    }
    return this.#settings
  }
}
