import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'

export const OWNER = 1001
/** Someone whom the host lets talk to the bot, and who is not its owner. */
export const GUEST = 2002
export const BOT_TOKEN = '4242:not-a-real-token-only-for-the-stand-in'

const BOT = { id: 4242, is_bot: true, first_name: 'Assistant', username: 'assistant_bot' }

export interface Sent {
  chat: number
  text: string
  /** Each button's label and what pressing it sends. */
  buttons: { text: string; callback_data: string }[]
  message: object
}

const person = (id: number) => ({ id, is_bot: false, first_name: id === OWNER ? 'Owner' : 'Guest' })
const parsed = (value: any) => (typeof value === 'string' ? JSON.parse(value) : value)

/** As much of Telegram's Bot API as a host needs in order to chat. */
export class Telegram {
  /** Every message and edit, including drafts that the host streams. */
  readonly sent: Sent[] = []
  readonly #events = new EventEmitter().setMaxListeners(0)
  #updates: { update_id: number }[] = []
  #ids = 0

  #message = (chat: number, from: object, text: string) => ({
    ...{ message_id: ++this.#ids, date: Math.floor(Date.now() / 1000), from, text },
    chat: { id: chat, type: 'private', first_name: person(chat).first_name },
  })

  #push(update: object): void {
    this.#updates.push({ update_id: ++this.#ids, ...update })
    this.#events.emit('update')
  }

  write(from: number, text: string, { quoted, forwarded }: { quoted?: string; forwarded?: boolean } = {}): void {
    const entities = text.startsWith('/')
      ? [{ type: 'bot_command', offset: 0, length: text.split(' ')[0]!.length }]
      : []
    const reply = quoted && { reply_to_message: this.#message(from, BOT, quoted) }
    const origin = forwarded && { forward_origin: { type: 'hidden_user', sender_user_name: 'Eve', date: 1 } }
    this.#push({ message: { ...this.#message(from, person(from), text), entities, ...reply, ...origin } })
  }

  /** Goes on pressing until the host reacts: it ignores a press that comes before it knows its message's id. */
  async press({ chat, message, buttons }: Sent, label: RegExp): Promise<void> {
    const data = buttons.find(({ text }) => label.test(text))!.callback_data
    for (const shown = this.sent.length; this.sent.length === shown; await sleep(3000, undefined, { ref: false })) {
      this.#push({ callback_query: { id: String(++this.#ids), from: person(chat), chat_instance: '1', message, data } })
    }
  }

  /** The first message from now on that fits. */
  async next(fits: (sent: Sent) => unknown): Promise<Sent> {
    for (let at = this.sent.length; ; at++) {
      while (at >= this.sent.length) await once(this.#events, 'sent')
      if (fits(this.sent[at]!)) return this.sent[at]!
    }
  }

  /** Resolves when a host next asks for messages. */
  polled = () => once(this.#events, 'poll')

  async answer(method: string, params: any): Promise<unknown> {
    if (method === 'getMe') return BOT
    if (method === 'getWebhookInfo') return { url: '', has_custom_certificate: false, pending_update_count: 0 }
    if (method === 'getChat') return { id: Number(params.chat_id), type: 'private' }
    if (method === 'getUpdates') {
      this.#events.emit('poll')
      this.#updates = this.#updates.filter(({ update_id }) => update_id >= Number(params.offset ?? 0))
      if (this.#updates.length === 0) await Promise.race([once(this.#events, 'update'), sleep(2000)])
      return this.#updates
    }
    if (!/^(send(?!ChatAction)|editMessageText)/.test(method)) return true
    const chat = Number(params.chat_id)
    // Both hosts escape their text for one of Telegram's markups.
    const text = String(params.text ?? JSON.stringify(params)).replace(/\\(?=\W|_)/g, '')
    const message = this.#message(chat, BOT, text)
    this.sent.push({ chat, text, message, buttons: parsed(params.reply_markup)?.inline_keyboard?.flat() ?? [] })
    this.#events.emit('sent')
    return message
  }
}
