import { resolve } from 'node:path'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { peek } from '../../effects/path-resolve.ts'
import { GloveboxError } from '../../errors.ts'
import { realOrSame } from '../../files.ts'
import { type Explanation, explain } from '../../guard/explain.ts'
import { resolveHome } from '../../home.ts'
import { excerpt } from '../../printable.ts'
import { printJson } from '../print.ts'

function objectOf(act: Explanation['acts'][number]): string {
  if ('file' in act) return `${act.file.path} (${act.file.zone}${act.file.secret ? ', credentials' : ''})`
  if ('url' in act) return act.url
  return 'hosts' in act ? act.hosts.join(', ') : ''
}

export function define(command: Command): void {
  command
    .argument('<command>', 'a shell command, in quotes; it is never run')
    .option('--workspace <dir>', 'judge it as if run in this folder', '.')
    .option('--json', 'print JSON')
    .action(async (text: string, options: { workspace: string; json?: boolean }) => {
      if (text.trim() === '') throw new GloveboxError('ERR_USAGE', 'The command is empty.')
      if (peek(realOrSame(resolve(options.workspace)))?.isDirectory() === false)
        throw new GloveboxError('ERR_USAGE', `The workspace ${options.workspace} is not a folder.`)
      const home = resolveHome()
      const explanation = await explain(text, resolve(options.workspace), await loadConfig(home), home)
      if (options.json) return printJson(explanation)

      const effects = explanation.acts.map(
        (act) => `  ${act.kind.padEnd(9)} ${excerpt(`${objectOf(act)} [rule: ${act.rule}]`.trim(), 300)}`,
      )
      console.log(['Effects', ...(effects.length > 0 ? new Set(effects) : ['  none']), '', 'Outcome'].join('\n'))
      for (const taint of ['clean', 'tainted', 'quarantined'] as const) {
        const { outcome, reasons } = explanation[taint]
        console.log(`  ${taint.padEnd(12)} ${outcome.padEnd(8)} ${reasons[0]?.message ?? ''}`.trimEnd())
      }
    })
}
