import { setTimeout as sleep } from 'node:timers/promises'
import type { Log } from '../log.ts'
import type { Notice } from './desktop.ts'

const TIMEOUT_MS = 10_000
/** The pause before each try. */
const PAUSES_MS = [0, 2000, 20_000]

const mayPass = (status: number): boolean => status === 0 || status === 429 || status >= 500

/** The status of the reply, or 0 if there was none. */
async function post(url: string, body: string): Promise<number> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    await response.body?.cancel()
    return response.status
  } catch {
    return 0
  }
}

/** `text` is the field that Slack, Mattermost and Google Chat show. The URL is often a secret, so it is never logged. */
export async function callWebhook(url: string, { text, link }: Notice, requests: string[], log: Log): Promise<void> {
  const body = JSON.stringify({ event: 'waiting', text: `${text}: ${link}`, link, requests })
  let status = 0
  for (const pause of PAUSES_MS) {
    await sleep(pause, undefined, { ref: false })
    status = await post(url, body)
    if (!mayPass(status)) break
  }
  if (status < 200 || status >= 300) log('webhook-failed', { status })
}
