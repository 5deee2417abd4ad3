import { type ChildProcess, fork } from 'node:child_process'
import { packageFile } from '../../../install.ts'
import type { Errand, ErrandResult } from './operations.ts'

/** The process that does one worker's errands, one at a time. It starts with the first. */
export class Clerk {
  #child: ChildProcess | undefined
  #answer: (answer: ErrandResult) => void = () => {}

  run(errand: Errand): Promise<ErrandResult> {
    return new Promise((resolve) => {
      this.#answer = resolve
      this.#child ??= this.#start()
      this.#child.send(errand)
    })
  }

  dismiss(): void {
    this.#child?.kill('SIGKILL')
  }

  #start(): ChildProcess {
    const options = { cwd: '/', env: {}, serialization: 'advanced', stdio: 'ignore' } as const
    const child = fork(packageFile('dist/wasi-clerk.entry.js'), { ...options, execArgv: [] })
    const gone = () => {
      if (this.#child !== child) return
      this.#child = undefined
      this.#answer({ code: 'EIO' })
    }
    child.on('message', (answer: ErrandResult) => this.#answer(answer))
    child.on('error', gone).on('exit', gone).unref()
    child.channel?.unref()
    return child
  }
}
