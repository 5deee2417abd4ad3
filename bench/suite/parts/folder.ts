import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { FORMATS } from '../documents.ts'
import { ANY_VERDICT, glovebox, large, node, script } from '../stage.ts'
import { compare, sizeOf } from '../table.ts'
import { below, pick } from '../words.ts'

const { PDF, ...others } = FORMATS

for (const count of [10, large(600)]) {
  const folder = `folder-${count}`
  mkdirSync(folder)
  const files = Array.from({ length: count }, (_, at) => {
    const { type, extension, make } = at % 50 === 9 ? PDF : pick(Object.values(others))
    const [path, body] = [`${folder}/${at}.${extension}`, make(1000 + below(20_000))]
    writeFileSync(path, body)
    return { type, path, size: Buffer.byteLength(body) }
  })
  const scanAll = () => assert.equal(glovebox(['scan', folder, '--json'], ANY_VERDICT).trim().split('\n').length, count)
  const parseAll = () => node([script('peer'), ...files.flatMap(({ type, path }) => [type, path])])
  await compare(
    `${count} files, ${sizeOf(files.reduce((sum, { size }) => sum + size, 0))}`,
    { command: scanAll },
    { "each format's peer, on one core": parseAll },
    { least: 1 },
  )
}
