import { finished } from 'node:stream/promises'
import type { HttpBindings } from '@hono/node-server'
import type { Hono } from 'hono'
import { type Capacity, Intake } from './capacity.ts'
import type { Dispatcher } from './dispatcher.ts'
import { jsonApp, requireKey } from './http.ts'
import { HTTP_METHODS } from './methods.ts'
import { collectMetrics } from './metrics.ts'
import { openApi } from './openapi.ts'
import { fromWire } from './protocol.ts'
import type { Reception } from './reception.ts'

const JSON_TYPE = { 'Content-Type': 'application/json' }

/** The agent's side over HTTP: `POST /v1/METHOD`. It has a port of its own, where no operator route exists. */
export function agentApi(
  reception: Reception,
  dispatcher: Dispatcher,
  capacity: Capacity,
  keys: readonly string[],
): Hono {
  const metrics = collectMetrics(dispatcher, capacity)
  const app = jsonApp()

  app.use('/v1/*', requireKey(keys, 'The API key is missing or wrong.'))
  for (const [method, { waits }] of HTTP_METHODS) {
    app.post(`/v1/${method}`, async (c) => {
      const intake = new Intake(capacity)
      try {
        await finished((c.env as HttpBindings).incoming.on('data', (chunk: Buffer) => intake.add(chunk)))
        const answered = await reception.answer(intake, { method, gone: waits ? c.req.raw.signal : undefined })
        if ('error' in answered) throw fromWire(answered.error)
        return c.body(answered.json, 200, JSON_TYPE)
      } finally {
        intake.release()
      }
    })
  }

  // These need no key, so that a probe or a scraper is never given one. They hold no ids, names or reasons.
  app.get('/healthz', (c) => c.json({ live: true }))
  app.get('/readyz', async (c) => {
    const ready = await dispatcher.ready()
    return c.json({ ready }, ready ? 200 : 503)
  })
  app.get('/metrics', async (c) => c.body(await metrics.metrics(), 200, { 'Content-Type': metrics.contentType }))
  const description = openApi()
  app.get('/openapi.json', (c) => c.json(description))
  return app
}
