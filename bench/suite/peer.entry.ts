// A peer as a command. Usage: peer.entry.js TYPE FILE [TYPE FILE]…
import { readFileSync } from 'node:fs'
import { peerFor } from './peers.ts'

const words = process.argv.slice(2)
while (words.length > 0) {
  const [type = '', file = ''] = words.splice(0, 2)
  await (await peerFor(type)).read(readFileSync(file))
}
