import type { Driver } from './drivers.ts'
import type { Step } from './model.ts'
import type { Stage } from './stage.ts'
import { OWNER, type Sent } from './telegram.ts'

/** The gateway of a guarded host, and ways to talk to it. */
export interface Chat {
  /** Sends a message whose run follows `steps`, and waits for its last words. Each question gets `press`. */
  turn(from: number, cue: string, steps: Step[], how?: How): Promise<Turn>
  reset(): Promise<void>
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

export function chatOf(driver: Driver, { world }: Stage): Chat {
  const { model, telegram } = world
  let turns = 0
  return {
    async turn(from, cue, steps, { press = /deny/i, answer = '', ...message } = {}) {
      const [end, before] = [`End of turn ${++turns};`, telegram.sent.length]
      const questions: Sent[] = []
      const last = telegram.next((sent) => {
        if (sent.buttons.length > 0 && questions.push(sent)) void telegram.press(sent, press)
        return sent.text.includes(end)
      })
      telegram.write(from, model.script(cue, [...steps, `${end} ${answer}`]), message)
      const { text } = await last
      return { results: model.seen.get(cue)!.results, questions, sent: telegram.sent.slice(before), answer: text }
    },
    async reset() {
      const done = telegram.next(({ text }) => driver.reset.done.test(text))
      telegram.write(OWNER, driver.reset.command)
      await done
    },
  }
}
