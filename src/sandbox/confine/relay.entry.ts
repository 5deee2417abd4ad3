import { type Channel, Relay } from './relay.ts'

// The inner end of the opened ports. It is in a group's network but not in its process table, so it cannot be killed.

const relay = new Relay(process as Channel, () => true)
process.on('message', async ({ listen }: { listen?: number[] }) => {
  if (listen) process.send?.({ taken: await relay.listen(listen) })
})
process.on('disconnect', () => process.exit())
