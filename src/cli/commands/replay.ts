import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { readConfig } from '../../config/parse.ts'
import type { Outcome } from '../../guard/api.ts'
import { type ReplayedDecision, replay } from '../../guard/replay.ts'
import { resolveHome } from '../../home.ts'
import { excerpt } from '../../printable.ts'
import { printJson } from '../print.ts'
import { readTraces } from '../traces.ts'

function rowsOf(id: string, decisions: ReplayedDecision[]): string[] {
  const stopped = decisions.flatMap((decision, at) =>
    decision.outcome === 'allow' ? [] : [{ ...decision, call: at + 1 }],
  )
  if (stopped.length === 0) return []
  const rows = stopped.flatMap(({ call, outcome, tool, reasons }) => [
    `  ${String(call).padStart(4)}  ${outcome.padEnd(8)} ${excerpt(tool)}`,
    ...reasons.map(({ message }) => `${' '.repeat(17)}${excerpt(message, 600)}`),
  ])
  return [excerpt(id), ...rows, '']
}

export function define(command: Command): void {
  command
    .argument('<file>', 'one conversation a line, plain or gzipped; - for stdin')
    .option('--config <file>', "use this config instead of the home's")
    .option('--json', 'print one line a conversation')
    .action(async (file: string, options: { config?: string; json?: boolean }) => {
      const home = resolveHome()
      const config = options.config ? readConfig(options.config) : await loadConfig(home)
      const totals: Record<Outcome, number> = { allow: 0, confine: 0, ask: 0, deny: 0 }
      let conversations = 0
      let quiet = 0
      for await (const trace of readTraces(file)) {
        const decisions = await replay(trace, config, home)
        if (options.json) printJson({ id: trace.id, decisions })
        else for (const row of rowsOf(String(trace.id), decisions)) console.log(row)
        for (const { outcome } of decisions) totals[outcome]++
        conversations++
        if (decisions.every(({ outcome }) => outcome !== 'ask')) quiet++
      }
      if (options.json) return
      console.log(`Conversations: ${conversations}, of which ${quiet} had no question.`)
      console.log(
        `Calls: ${totals.allow} allowed, ${totals.confine} confined, ${totals.ask} asked, ${totals.deny} denied.`,
      )
    })
}
