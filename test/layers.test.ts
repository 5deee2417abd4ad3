import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import ts from 'typescript'
import { expect, test } from 'vitest'

const SRC = join(import.meta.dirname, '../src')

/** Folders under `src/`, highest first. Each may import only those after it. `.` is the loose files. */
const LAYERS = [
  'cli',
  'index.ts',
  'hosts',
  'server',
  'guard',
  'config',
  'sandbox',
  'fetch',
  'store',
  'receipts',
  'policy',
  'tokens',
  'effects',
  'scan',
  'detect',
  'content',
  '.',
]

const PURE = ['policy', 'scan', 'tokens']
const IO = /^(node:)?(fs|net|http|https|dns|dgram|child_process|worker_threads)\b/

const layerOf = (file: string) =>
  LAYERS.find((layer) => file.split('/')[0] === layer) ?? (file.includes('/') ? '?' : '.')

function violations(file: string, source: string): string[] {
  const layer = layerOf(file)
  if (layer === '?') return [`${file} is in no layer`]
  return ts.preProcessFile(source).importedFiles.flatMap(({ fileName }) => {
    if (!fileName.startsWith('.')) return PURE.includes(layer) && IO.test(fileName) ? [`${file} → ${fileName}`] : []
    const target = relative(SRC, join(SRC, dirname(file), fileName))
    return LAYERS.indexOf(layerOf(target)) < LAYERS.indexOf(layer) ? [`${file} → ${target}`] : []
  })
}

test('imports run one way, and the pure layers do no I/O', () => {
  const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'))
  expect(files.length).toBeGreaterThan(0)
  expect(files.flatMap((file) => violations(file, readFileSync(join(SRC, file), 'utf8')))).toEqual([])
})

test.each([
  ['policy/a.ts', "import type { A } from '../guard/api.ts'"],
  ['scan/a.ts', "await import('../cli/main.ts')"],
  ['policy/a.ts', "import { readFileSync } from 'node:fs'"],
  ['misc/a.ts', ''],
])('the check objects to %s holding %s', (file, source) => {
  expect(violations(file, source)).toHaveLength(1)
})
