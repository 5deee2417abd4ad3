import { attribute, type Tree } from './tree.ts'

/** Longer addresses are left out: nobody follows them, and they are room for text that nobody sees. */
const MAX_LENGTH = 2000

/** What relative addresses in a page are resolved against. */
export function baseOf(tree: Tree, source: string | undefined): string | undefined {
  const page = URL.parse(source ?? '')?.href
  const base = tree.keys.has('base')
    ? tree.elements.find((element) => element.tagName === 'base' && attribute(element, 'href'))
    : undefined
  const declared = base && URL.parse(attribute(base, 'href') ?? '', page)?.href
  return declared && declared.length <= MAX_LENGTH ? declared : page
}

/** The targets of the links whose text a person sees. */
export class Links {
  readonly found = new Set<string>()
  readonly #base: string | undefined
  /** One long address, reopened in every paragraph, must not make the output outgrow the page. */
  #room: number

  constructor(base: string | undefined, pageSize: number) {
    this.#base = base
    this.#room = 4 * pageSize + 10 * MAX_LENGTH
  }

  /** Records a link, and gives the address to write after its text, if it is worth writing. */
  follow(href: string): string | undefined {
    const written = href.trim()
    if (!written || written.startsWith('#') || written.length > MAX_LENGTH || this.#room < 0) return undefined
    const address = URL.parse(written, this.#base)?.href ?? written.replace(/[\s<>"]/g, encodeURIComponent)
    this.#room -= address.length
    if (/^https?:\/\//.test(address)) this.found.add(address)
    else if (/^(?!mailto:|tel:|ftp:)[^/?#]*:/.test(address)) return undefined
    return address
  }
}
