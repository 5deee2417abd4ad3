import { writeFileSync } from 'node:fs'
import { FORMATS } from '../documents.ts'
import { peerFor } from '../peers.ts'
import { ANY_VERDICT, glovebox, large, load, node, script } from '../stage.ts'
import { compare, sizeOf } from '../table.ts'

const { scan } = await load('glovebox')

for (const [name, { type, extension, make }] of Object.entries(FORMATS)) {
  const peer = await peerFor(type)
  for (const size of [5000, large(500_000)]) {
    const what = `${name}, ${sizeOf(size)}`
    await compare(
      what,
      { library: (bytes: Buffer) => scan(bytes, { type }) },
      { [peer.name]: peer.read },
      {
        least: 2,
        input: () => Buffer.from(make(size)),
      },
    )
    const file = `document.${extension}`
    await compare(
      what,
      { command: () => glovebox(['scan', file], ANY_VERDICT) },
      { [`node, then ${peer.name}`]: () => node([script('peer'), type, file]) },
      { least: 1, ms: 400, input: () => writeFileSync(file, make(size)) },
    )
  }
}
