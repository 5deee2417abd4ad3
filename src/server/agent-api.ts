import type { IncomingMessage } from 'node:http'
import { finished } from 'node:stream/promises'
import type { HttpBindings } from '@hono/node-server'
import type { Hono } from 'hono'
import { type Capacity, Intake } from './capacity.ts'
import type { Dispatcher } from './dispatcher.ts'
import { jsonApp, requireKey } from './http.ts'
import { HTTP_METHODS } from './methods.ts'
import { collectMetrics } from './metrics.ts'
import { openApi } from './openapi.ts'
import { parseJson } from './schemas.ts'

async function bodyOf(request: IncomingMessage, intake: Intake): Promise<unknown> {
  await finished(request.on('data', (chunk: Buffer) => intake.add(chunk)))
  return parseJson(intake.text() || '{}')
}

/** The agent's side over HTTP: `POST /v1/METHOD`. It has a port of its own, where no operator route exists. */
export function agentApi(dispatcher: Dispatcher, capacity: Capacity, keys: readonly string[]): Hono {
  const metrics = collectMetrics(dispatcher, capacity)
  const app = jsonApp()

  app.use('/v1/*', requireKey(keys, 'The API key is missing or wrong.'))
  for (const [name, { waits }] of HTTP_METHODS) {
    app.post(`/v1/${name}`, async (c) => {
      const intake = new Intake(capacity)
      try {
        const params = await bodyOf((c.env as HttpBindings).incoming, intake)
        return c.json(await dispatcher.call(name, params, waits ? { gone: c.req.raw.signal } : undefined))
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
