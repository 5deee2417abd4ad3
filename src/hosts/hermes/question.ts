import { own } from '../../json.ts'
import { printable } from '../../printable.ts'
import type { ToolCall } from '../assistant/protocol.ts'
import { unlinked } from '../assistant/unlinked.ts'

/** How much of a call Hermes shows on each service that has approval buttons, with room for the reasons. */
const SHOWN_CHARS: Record<string, number> = {
  telegram: 3000,
  feishu: 3000,
  slack: 2200,
  matrix: 2000,
  teams: 2000,
  discord: 1400,
  whatsapp_cloud: 800,
  qqbot: 300,
}
const MOST_CHARS = 3000
/** On any other service it cuts the call here, and the reasons nowhere. */
const PLAIN_CHARS = 200

/**
 * What Hermes' approval prompt is given, in a chat on this service or else in the terminal. Nothing if the person would
 * not see all of the call, since the end of a long one can name another recipient.
 */
export function promptFor({ tool, args }: ToolCall, chat: string | undefined) {
  const shown = (text: string) => (chat ? unlinked(text) : text)
  const call = shown(printable(`${tool} ${JSON.stringify(args)}`))
  const room = own(SHOWN_CHARS, chat ?? '')
  if (call.length > (room ?? MOST_CHARS)) return undefined
  const rest = chat && !room && call.length > PLAIN_CHARS ? `\nThe whole call: ${call}` : ''
  return (reasons: string) => ({ call, reasons: `Glovebox: ${shown(reasons)}${rest}` })
}
