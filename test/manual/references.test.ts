// Whatever the manual points at is there.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { codeOf, PAGES, type Page, SPAN } from './pages.ts'

const { scripts, exports } = JSON.parse(readFileSync('package.json', 'utf8'))

const source = ['src', 'test/html', 'test/support']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => readFileSync(file, 'utf8'))
  .join('\n')

/** As GitHub names them. */
const anchorsOf = (file: string) =>
  PAGES.find(({ page }) => page === file)
    ?.prose.match(/(?<=^#+ ).*/gm)
    ?.map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )

const linksIn = ({ page, prose }: Page) =>
  [...prose.replace(SPAN, '').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }))

describe.each(PAGES)('$page', (page) => {
  const named = (pattern: RegExp, lines = codeOf(page)) => lines.flatMap((line) => line.match(pattern) ?? [])

  test('links to files and headings that exist', () => {
    const broken = linksIn(page).filter(({ file, anchor }) =>
      anchor ? !anchorsOf(file)?.includes(anchor) : !existsSync(file),
    )
    expect(broken).toEqual([])
  })

  test("names only the repository's own files, scripts and entries", () => {
    // Commands for the reader's project, such as `npm run dev`, and its files, come after `glovebox`.
    const own = codeOf(page).filter((line) => !line.startsWith('glovebox '))
    const files = named(/(?<![\w./-])(src|test|bench|training|examples|tools|\.ci)\/[\w./-]*/g, own)
    expect(files.filter((file) => !/[A-Z]{4}|^tools\/(call|list)$/.test(file) && !existsSync(file))).toEqual([])
    expect(named(/(?<=npm run )[\w:-]+/g, own).filter((name) => !(name in scripts))).toEqual([])
    expect(named(/(?<=(?:^|')glovebox)\/[\w-]+/g).filter((entry) => !(`.${entry}` in exports))).toEqual([])
  })

  test('names only error codes and variables that the code has', () => {
    expect(named(/\b(ERR|GLOVEBOX)_[A-Z_]+/g).filter((name) => !source.includes(name))).toEqual([])
  })
})

test('the README lists every page, and the manual every entry of the package', () => {
  const listed = linksIn(PAGES.find(({ page }) => page === 'README.md')!).map(({ file }) => file)
  expect(PAGES.map(({ page }) => page).filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([])

  const code = PAGES.flatMap(codeOf).join('\n')
  const entries = Object.keys(exports).filter((entry) => !entry.endsWith('.json'))
  expect(entries.filter((entry) => !code.includes(`'glovebox${entry.slice(1)}'`))).toEqual([])
})
