import { unescape as percentDecode } from 'node:querystring'
import type { ReadContext } from '../../reading.ts'
import { attribute, type Element, hasAttribute, ownText, type Tree, wordsOf } from '../tree.ts'
import { matchesMedia } from './conditions.ts'
import { type Block, isBlock, parseSheet } from './sheet.ts'
import { functionOf, parseValues, urlOf, type Value } from './values.ts'

export interface Sheet {
  css: string
  /** The `<style>` or `<link>` that brought it in. */
  owner: Element | undefined
  /** The sheets that it imports, by their address as written. */
  imports: Map<string, Sheet>
}

const MAX_IMPORT_DEPTH = 4
const MAX_LOADS = 128

/** The parts of `@import url layer(name) supports(condition) media`. */
export function importOf({ prelude }: Block) {
  const [target, ...media] = parseValues(prelude)
  const layer = media[0]?.name === 'layer' ? media.shift()?.children : undefined
  const test = functionOf(media[0]) === 'supports' ? media.shift() : undefined
  const supports: Value | undefined = test && { ...test, type: 'group', name: '(' }
  return { address: urlOf(target) ?? target?.text ?? '', layer, supports, media }
}

/** Finds the sheets that apply to a tree, and loads those that live elsewhere. */
export class SheetLoader {
  /** The characters of all the sheets loaded so far. */
  loadedSize = 0
  /** Whether a sheet that a browser would apply was left out. */
  skipped = false
  readonly #load: ReadContext['loadStyleSheet']
  readonly #saved: ReadContext['savedStyleSheet']
  readonly #loads = new Map<string, Promise<string | undefined>>()
  #uses = 0

  constructor({ loadStyleSheet, savedStyleSheet }: ReadContext) {
    this.#load = loadStyleSheet
    this.#saved = savedStyleSheet
  }

  async sheetsOf(trees: Tree[], base: string | undefined): Promise<Map<Tree, Sheet[]>> {
    const styled = trees.filter(({ keys }) => keys.has('style') || keys.has('link'))
    return new Map(await Promise.all(styled.map(async (tree) => [tree, await this.#inTree(tree, base)] as const)))
  }

  async #inTree(tree: Tree, base: string | undefined): Promise<Sheet[]> {
    const owners = tree.elements.filter(bringsSheet)
    // Of the sheets that have a title, only those with the first title are switched on.
    const preferred = owners.map((owner) => attribute(owner, 'title')).find(Boolean)
    const sheets = await Promise.all(
      owners
        .filter((owner) => (attribute(owner, 'title') || preferred) === preferred)
        .map((owner) =>
          owner.tagName === 'style'
            ? this.#withImports(ownText(owner), owner, base, [])
            : this.#linked(attribute(owner, 'href') ?? '', owner, base, []),
        ),
    )
    return sheets.filter((sheet) => sheet !== undefined)
  }

  /** `chain` has the URLs of the sheets that led here. A browser breaks a cycle of imports too. */
  async #linked(
    address: string,
    owner: Element,
    base: string | undefined,
    chain: string[],
  ): Promise<Sheet | undefined> {
    const url = address.trim() ? URL.parse(address, base) : null
    if (!url || chain.includes(url.href)) return undefined
    const css = chain.length > MAX_IMPORT_DEPTH ? undefined : await this.#textOf(url)
    this.skipped ||= css === undefined
    return css ? this.#withImports(css, owner, url.href, [...chain, url.href]) : undefined
  }

  /** As `loadStyleSheet`: empty if there is no sheet to be had, and nothing if it was left out. */
  async #textOf({ protocol, href }: URL): Promise<string | undefined> {
    if (protocol === 'data:') return inlineSheet(href)
    if (this.#saved) return this.#counted(this.#saved(href))
    if (!this.#load || !/^https?:$/.test(protocol)) return ''
    if (++this.#uses > MAX_LOADS) return undefined
    const known = this.#loads.get(href)
    if (known) return known
    const loading = this.#load(href)
    this.#loads.set(href, loading)
    return this.#counted(await loading)
  }

  #counted(css: string | undefined): string | undefined {
    this.loadedSize += css?.length ?? 0
    return css
  }

  async #withImports(css: string, owner: Element, base: string | undefined, chain: string[]): Promise<Sheet> {
    const imports = new Map<string, Sheet>()
    const blocks = /@import|@[a-z]{0,5}\\/i.test(css) ? parseSheet(css).filter(isBlock) : []
    const wanted = blocks
      .filter(({ name }) => name === 'import')
      .flatMap((block) => {
        const { address, media } = importOf(block)
        return matchesMedia(media) ? address : []
      })
    await Promise.all(
      [...new Set(wanted)].map(async (address) => {
        const sheet = await this.#linked(address, owner, base, chain)
        if (sheet) imports.set(address, sheet)
      }),
    )
    return { css, owner, imports }
  }
}

function bringsSheet(element: Element): boolean {
  if (element.tagName === 'link') {
    const kinds = wordsOf(attribute(element, 'rel')?.toLowerCase())
    if (!kinds.includes('stylesheet') || kinds.includes('alternate') || hasAttribute(element, 'disabled')) return false
  } else if (element.tagName !== 'style') return false
  const isCss = /^(?:text\/css)?$/i.test(attribute(element, 'type') ?? '')
  return isCss && matchesMedia(parseValues(attribute(element, 'media') ?? ''))
}

/** The sheet in a `data:` URL. */
function inlineSheet(url: string): string {
  const [, parameters, body = ''] = /^data:text\/css(;[^,]*)?,([^#]*)/i.exec(url) ?? []
  const text = percentDecode(body)
  return /;base64$/i.test(parameters ?? '') ? Buffer.from(text, 'base64').toString() : text
}
