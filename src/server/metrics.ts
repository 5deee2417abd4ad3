import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { Capacity } from './capacity.ts'
import type { Dispatcher } from './dispatcher.ts'

/** Every label takes its values from a fixed set, so that agents can put no text in the metrics and cannot grow them. */
export function collectMetrics(dispatcher: Dispatcher, capacity: Capacity): Registry {
  const registry = new Registry()
  const registers = [registry]
  collectDefaultMetrics({ register: registry })

  const calls = new Counter({
    name: 'glovebox_calls_total',
    help: "Calls answered, by method and by outcome: a decision's outcome, a result's verdict, an error's code, or ok.",
    labelNames: ['method', 'outcome'],
    registers,
  })
  const seconds = new Histogram({
    name: 'glovebox_call_seconds',
    help: 'Time to answer a call.',
    labelNames: ['method'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers,
  })
  dispatcher.observe(({ method, outcome, ms }) => {
    calls.inc({ method, outcome })
    seconds.observe({ method }, ms / 1000)
  })

  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read())
      },
    })
  gauge('glovebox_requests_in_flight', 'Requests being read or answered.', () => capacity.requests)
  gauge('glovebox_request_bytes_in_flight', 'The size of those requests.', () => capacity.bytes)
  new Counter({
    name: 'glovebox_requests_shed_total',
    help: "Requests refused unread, for their size or the server's capacity.",
    registers,
    collect() {
      this.reset()
      this.inc(capacity.shed)
    },
  })
  return registry
}
