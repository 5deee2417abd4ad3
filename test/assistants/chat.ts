import { expect } from 'vitest'
import type { Driver } from './drivers.ts'
import type { Step } from './model.ts'
import type { Stage } from './stage.ts'
import { OWNER, type Sent } from './telegram.ts'

/** The gateway of a guarded host, and ways to talk to it. */
export interface Chat {
  /** Sends a message whose run follows `steps`, and waits for its last words. Each question gets `press`. */
  turn(from: number, cue: string, steps: Step[], how?: How): Promise<Turn>
  /** The owner's turn ends by starting a sub-agent. This waits for the run that its report begins. */
  delegate(cue: string, job: Job): Promise<{ child: string[]; questions: Sent[] }>
  reset(): Promise<void>
}

/** What the parent does `first`, what the `child` does, and what the parent does `after` the child's report. */
interface Job {
  task: string
  how?: Parameters<Driver['delegate']>[1]
  first?: Step[]
  child: Step[]
  after?: Step[]
}

interface How {
  press?: RegExp
  quoted?: string
  forwarded?: boolean
  answer?: string
}

interface Turn {
  results: string[]
  questions: Sent[]
  sent: Sent[]
  answer: string
}

const HOST_FAILED = /Agent run failed|Something went wrong|encountered an error/

export function chatOf(driver: Driver, { world }: Stage): Chat {
  const { model, telegram } = world
  let turns = 0

  /** Waits for a message that holds `end`, and answers each question on the way. */
  async function until(end: string, press: RegExp) {
    const questions: Sent[] = []
    const { text } = await telegram.next((sent) => {
      if (sent.buttons.length > 0 && questions.push(sent)) void telegram.press(sent, press)
      if (HOST_FAILED.test(sent.text)) throw new Error(`The host's run failed: ${sent.text}`)
      return sent.text.includes(end)
    })
    return { questions, text }
  }

  return {
    async turn(from, cue, steps, { press = /deny/i, answer = '', ...message } = {}) {
      const [end, before] = [`End of turn ${++turns};`, telegram.sent.length]
      telegram.write(from, model.script(cue, [...steps, `${end} ${answer}`]), message)
      const { questions, text } = await until(end, press)
      return { results: model.seen.get(cue)!.results, questions, sent: telegram.sent.slice(before), answer: text }
    },
    // OpenClaw fails a message that arrives just as a report's run begins, so nothing is sent until that has ended.
    async delegate(cue, { task, how, first = [], child, after = [] }) {
      // After that run, Hermes sends the parent's last words and OpenClaw the child's.
      const end = `End of turn ${++turns};`
      const report = `A report. ${end}`
      model.script(cue, [...first, driver.delegate(task, how), 'A helper is on it.'])
      model.script(task, [...child, report])
      model.script(report, [...after, end])
      telegram.write(OWNER, cue)
      const { questions } = await until(end, /deny/i)
      expect(model.seen.get(report)?.results).toHaveLength(after.length)
      return { child: model.seen.get(task)!.results, questions }
    },
    async reset() {
      const done = telegram.next(({ text }) => driver.reset.done.test(text))
      telegram.write(OWNER, driver.reset.command)
      await done
    },
  }
}
