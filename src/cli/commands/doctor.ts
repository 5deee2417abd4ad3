import type { Command } from 'commander'
import { examine } from '../../hosts/setup/doctor.ts'
import { surroundings } from '../../hosts/setup/hosts.ts'
import { print, printJson, table } from '../print.ts'

export function define(command: Command): void {
  command.option('--json', 'print the findings as JSON').action(async ({ json }: { json?: boolean }) => {
    const findings = await examine(surroundings())
    if (findings.some(({ status }) => status === 'fail')) process.exitCode = 1
    if (json) return printJson(findings)
    const rows = findings.flatMap(({ status, check, message, fix }) => [
      [status === 'fail' ? 'FAIL' : status, check, message],
      ...(fix ? [['', '', `Fix: ${fix}`]] : []),
    ])
    print(...table(rows))
  })
}
