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
  readonly #load: ReadContext['loadStyleSheet']
  readonly #loads = new Map<string, Promise<string | undefined>>()
  #uses = 0

  constructor(load: ReadContext['loadStyleSheet']) {
    this.#load = load
  }

  /** Whether the page named more sheets than are loaded for one page. */
  get overflowed(): boolean {
    return this.#uses > MAX_LOADS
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
            ? this.#withImports(ownText(owner), owner, base, 0)
            : this.#linked(attribute(owner, 'href') ?? '', owner, base, 0),
        ),
    )
    return sheets.filter((sheet) => sheet !== undefined)
  }

  async #linked(address: string, owner: Element, base: string | undefined, depth: number): Promise<Sheet | undefined> {
    const url = address.trim() && depth <= MAX_IMPORT_DEPTH ? URL.parse(address, base) : null
    if (!url) return undefined
    const css = url.protocol === 'data:' ? inlineSheet(url.href) : await this.#fetch(url)
    return css === undefined ? undefined : this.#withImports(css, owner, url.href, depth)
  }

  async #fetch({ protocol, href }: URL): Promise<string | undefined> {
    if (!this.#load || !/^https?:$/.test(protocol) || ++this.#uses > MAX_LOADS) return undefined
    const known = this.#loads.get(href)
    if (known) return known
    const loading = this.#load(href)
    this.#loads.set(href, loading)
    const css = await loading
    this.loadedSize += css?.length ?? 0
    return css
  }

  async #withImports(css: string, owner: Element, base: string | undefined, depth: number): Promise<Sheet> {
    const imports = new Map<string, Sheet>()
    const blocks = /@import|@[a-z]{0,5}\\/i.test(css) ? parseSheet(css).filter(isBlock) : []
    const wanted = blocks.filter(({ name }) => name === 'import').map(importOf)
    await Promise.all(
      wanted.map(async ({ address, media }) => {
        const sheet = matchesMedia(media) && (await this.#linked(address, owner, base, depth + 1))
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
function inlineSheet(url: string): string | undefined {
  const [, parameters, body] = /^data:text\/css(;[^,]*)?,([^#]*)/i.exec(url) ?? []
  if (body === undefined) return undefined
  const text = percentDecode(body)
  return /;base64$/i.test(parameters ?? '') ? Buffer.from(text, 'base64').toString() : text
}
