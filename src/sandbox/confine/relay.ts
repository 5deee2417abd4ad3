import type { ChildProcess } from 'node:child_process'
import { connect, createServer, type Server, type Socket } from 'node:net'

/** Either end of Node's channel to a child, which can carry a connection from one network to another. */
export type Channel = Pick<ChildProcess, 'send'> & NodeJS.EventEmitter

const LOOPBACK = ['127.0.0.1', '::1']

/** A server that is told to listen on `localhost` takes either address. */
function joinTo(port: number, client: Socket, [host, ...others] = LOOPBACK): void {
  const target = connect({ host, port, allowHalfOpen: true })
  const tryNext = () => (others.length > 0 ? joinTo(port, client, others) : client.destroy())
  target.once('error', tryNext).once('connect', () => {
    target.off('error', tryNext).on('error', () => client.destroy())
    client
      .on('error', () => target.destroy())
      .pipe(target)
      .pipe(client)
  })
}

/** One end of the opened ports. It hands over each connection that it accepts, and completes those that it is handed. */
export class Relay {
  readonly #channel: Channel
  readonly #servers = new Map<number, Server[]>()

  constructor(channel: Channel, mayReach: (port: number) => boolean) {
    this.#channel = channel
    channel.on('message', ({ port }: { port?: number }, client: Socket | undefined) => {
      if (port === undefined || !client) return
      client.on('error', () => {}).allowHalfOpen = true
      if (mayReach(port)) joinTo(port, client)
      else client.destroy()
    })
  }

  /** Listens on exactly these ports. Returns those that are taken. */
  async listen(ports: readonly number[]): Promise<number[]> {
    for (const port of this.#servers.keys()) if (!ports.includes(port)) this.#close(port)
    const taken: number[] = []
    for (const port of ports.filter((wanted) => !this.#servers.has(wanted))) {
      const servers = LOOPBACK.map((host) =>
        createServer({ pauseOnConnect: true }, (client) => this.#channel.send({ port }, client)).listen(port, host),
      )
      this.#servers.set(port, servers)
      // Not every machine has `::1`, so only the first address has to work.
      const [listening] = await Promise.all(
        servers.map(
          (server) => new Promise((done) => server.on('listening', () => done(true)).on('error', () => done(false))),
        ),
      )
      if (listening) continue
      this.#close(port)
      taken.push(port)
    }
    return taken
  }

  #close(port: number): void {
    for (const server of this.#servers.get(port) ?? []) server.close()
    this.#servers.delete(port)
  }
}
