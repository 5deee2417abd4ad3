import { type ChildProcess, spawn } from 'node:child_process'
import { packageFile } from '../../install.ts'
import { entering, type Namespaces } from './namespaces.ts'
import { operatorPort, portsOf } from './ports.ts'
import { Relay } from './relay.ts'

/** Keeps the ports that a person has opened, and only those, joined to a group's network. */
export class Gates {
  readonly #home: string
  readonly #namespaces: Namespaces
  #workspace: readonly string[] = []
  #ends: { inner: ChildProcess; outer: Relay } | undefined
  #latest: Promise<unknown> = Promise.resolve()

  constructor(home: string, namespaces: Namespaces) {
    this.#home = home
    this.#namespaces = namespaces
  }

  /** Returns a sentence for each port that could not be opened. */
  refresh(workspace = this.#workspace): Promise<string[]> {
    this.#workspace = workspace
    const refreshed = this.#latest.then(() => this.#apply())
    this.#latest = refreshed.catch(() => {})
    return refreshed
  }

  #ports(direction: 'in' | 'out'): number[] {
    const guard = operatorPort(this.#home)
    return portsOf(this.#home, this.#workspace, direction).filter((port) => port !== guard)
  }

  async #apply(): Promise<string[]> {
    const [inward, outward] = [this.#ports('in'), this.#ports('out')]
    if (!this.#ends && inward.length + outward.length === 0) return []
    this.#ends ??= this.#start()
    const { inner, outer } = this.#ends
    const answer = new Promise<number[]>((resolve) => {
      const done = (taken: number[]) => {
        inner.off('message', heard).off('close', ended)
        resolve(taken)
      }
      const heard = ({ taken }: { taken?: number[] }) => taken && done(taken)
      const ended = () => done(outward)
      inner.on('message', heard).on('close', ended).send({ listen: outward })
    })
    const taken = [...(await outer.listen(inward)), ...(await answer)]
    return taken.map((port) => `port ${port} is in use, so it could not be opened`)
  }

  #start(): { inner: ChildProcess; outer: Relay } {
    const { programs, pid } = this.#namespaces
    const relay = [process.execPath, packageFile('dist/relay.entry.js')]
    const inner = spawn(programs.nsenter, [...entering(pid, ['--net']), ...relay], {
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    const outer = new Relay(inner, (port) => this.#ports('out').includes(port))
    inner.on('error', () => {})
    inner.on('close', () => {
      this.#ends = undefined
      void outer.listen([])
    })
    return { inner, outer }
  }
}
