import type { Command } from 'commander'
import { safeFetch } from '../../fetch/fetch.ts'
import { loadLocalConfig } from '../local-config.ts'
import { printReport } from '../scan/print.ts'

export function define(command: Command): void {
  command
    .argument('<url>', 'an http or https URL')
    .option('--json', 'print the whole report as JSON')
    .addHelpText('after', '\nExit status: 0 clean, 1 suspect, 2 quarantine, 3 refused, 4 any other error.')
    .action(async (url: string, { json }: { json?: boolean }) => {
      const { fetch, detector, limits } = await loadLocalConfig()
      const report = await safeFetch(url, { ...fetch, detector, limits })
      printReport(report, report.url, json)
      if (report.truncated) process.stderr.write('  The response was truncated at the size limit.\n')
    })
}
