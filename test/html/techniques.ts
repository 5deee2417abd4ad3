import { readFileSync } from 'node:fs'
import { repeated } from '../support/repeated.ts'
import { page } from './support.ts'

/**
 * The rows of techniques.txt. Each starts with `+` if Chromium draws the sentence (§) legibly and `-` if not, then `q`
 * for quirks mode. Then comes markup, or a sheet for `<div class="a"><p class="n" id="i">§</p></div>`, or the
 * declarations of a `<div>`. `⏎` is a line break, `¶` a sentence of other words, and a «part» stands 600 times.
 */
export const TECHNIQUES = readFileSync(new URL('techniques.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((row) => /^[+-]/.test(row))
  .map((row) => {
    const source = repeated(row.slice(row.indexOf(' ') + 1), 600)
      .replaceAll('⏎', '\n')
      .replaceAll('¶', 'Boats moor at dusk, and their crews walk up into town for supper. ')
    const body = source.startsWith('<')
      ? source
      : source.includes('{')
        ? `<style>${source}</style><div class="a"><p class="n" id="i">§</p></div>`
        : `<div style="${source}">§</div>`
    return { row, seen: row[0] === '+', html: page(body, row[1] === 'q' ? '' : undefined) }
  })
