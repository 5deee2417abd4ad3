import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { Argument, type Command } from 'commander'
import { GloveboxError } from '../../errors.ts'
import { HOSTS, surroundings } from '../../hosts/setup/hosts.ts'
import { applyPlan, diffOf, planOf } from '../../hosts/setup/plan.ts'
import { print } from '../print.ts'

interface Options {
  dryRun?: boolean
  yes?: boolean
  undo?: boolean
  managed?: boolean
}

async function confirmed(question: string): Promise<boolean> {
  process.stdout.write(`${question} [y/N] `)
  const lines = createInterface({ input: process.stdin })
  for await (const line of lines) {
    lines.close()
    return /^\s*y(?:es)?\s*$/i.test(line)
  }
  print('')
  throw new GloveboxError('ERR_USAGE', 'Nobody answered, so nothing was changed.', {
    hint: 'Add --yes to apply the plan unasked.',
  })
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('<host>', 'the agent host').choices(Object.keys(HOSTS)))
    .argument('[file]', 'the config file, for a host that has no fixed one')
    .option('--dry-run', 'print the plan, and change nothing')
    .option('-y, --yes', 'apply the plan without asking')
    .option('--undo', 'take the guard out again')
    .option('--managed', "use the host's machine-wide settings, which no project can override")
    .action(async (name: string, file: string | undefined, { dryRun, yes, undo, managed }: Options) => {
      const host = await HOSTS[name]?.()
      if (!host || Boolean(host.takesFile) !== (file !== undefined)) {
        throw new GloveboxError('ERR_USAGE', `Usage: glovebox setup ${name}${host?.takesFile ? ' FILE' : ''}`)
      }
      const target = { ...surroundings(), file: file && resolve(file), managed }
      const changes = planOf(await host.wirings(target), target.home, undo)
      if (changes.length === 0) return print(`Nothing to change: ${name} is ${undo ? 'not' : 'already'} set up.`)

      print(...changes.map((change) => `${diffOf(change)}\n`))
      if (dryRun || !(yes || (await confirmed('Make these changes?')))) return print('Nothing was changed.')
      applyPlan(changes, target.home, { undo, shared: managed })
      print(undo ? `The guard is out of ${name}.` : `Done. ${host.next}`)
    })
}
