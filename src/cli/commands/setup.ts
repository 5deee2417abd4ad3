import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { Argument, type Command } from 'commander'
import { GloveboxError } from '../../errors.ts'
import type { Target } from '../../hosts/setup/host.ts'
import { HOSTS, surroundings } from '../../hosts/setup/hosts.ts'
import { applyPlan, diffOf, planOf } from '../../hosts/setup/plan.ts'
import { each } from '../options.ts'
import { print } from '../print.ts'

interface Options extends Pick<Target, 'sandboxed' | 'read' | 'write' | 'owner' | 'pin'> {
  dryRun?: boolean
  yes?: boolean
  undo?: boolean
  managed?: boolean
  system?: boolean
  user?: string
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

/** Prints a plan, and gives whether to carry it out. */
async function agreed(plan: string[], { dryRun, yes }: Options): Promise<boolean> {
  print(...plan)
  if (!dryRun && (yes || (await confirmed('Make these changes?')))) return true
  print('Nothing was changed.')
  return false
}

async function setUpSystem(options: Options): Promise<void> {
  const { user = process.env.SUDO_USER, undo = false } = options
  const { steps, next } = await (await import('../../hosts/system/plan.ts')).systemPlan(user, undo)
  if (steps.length === 0) return print(`Nothing to change: the system guard is ${undo ? 'not' : 'already'} set up.`)
  const plan = steps.map(({ summary }) => `${summary}\n`)
  if (!(await agreed(plan, options))) return
  for (const step of steps) step.run()
  print(...next)
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('[host]', 'the agent host').choices(Object.keys(HOSTS)))
    .argument('[file]', 'the config file, for a host that has no fixed one')
    .option('--dry-run', 'print the plan, and change nothing')
    .option('-y, --yes', 'apply the plan without asking')
    .option('--undo', 'take the guard out again')
    .option('--managed', "use the host's machine-wide settings, which no project can override")
    .option('--sandboxed', "openclaw, hermes: turn the host's own tools off, and serve sandboxed ones")
    .option('--read <folder>', 'a folder that those may read; repeatable', each)
    .option('--write <folder>', 'a folder that they may read and change; repeatable', each)
    .option('--owner <channel:id>', "openclaw, hermes: the owner's chat (default: the host's own); repeatable", each)
    .option('--pin <prompt>', "count this scheduled prompt as the user's words; repeatable", each)
    .option('--system', 'with no host: run the guard as a system user of its own; needs root')
    .option('--user <name>', '--system: the user who runs the agent (default: the one who ran sudo)')
    .action(async (name: string | undefined, file: string | undefined, options: Options) => {
      const { dryRun, yes, undo, managed, system, user, ...flags } = options
      if (system && name === undefined && !managed && Object.keys(flags).length === 0) return setUpSystem(options)
      if (system || user || name === undefined) {
        const hosts = Object.keys(HOSTS).join('|')
        throw new GloveboxError('ERR_USAGE', `Usage: glovebox setup ${hosts}, or glovebox setup --system [--user NAME]`)
      }
      const host = await HOSTS[name]?.()
      if (!host || Boolean(host.takesFile) !== (file !== undefined)) {
        throw new GloveboxError('ERR_USAGE', `Usage: glovebox setup ${name}${host?.takesFile ? ' FILE' : ''}`)
      }
      const [stray] = managed && name !== 'claude-code' ? ['managed'] : host.isAssistant ? [] : Object.keys(flags)
      if (stray) throw new GloveboxError('ERR_USAGE', `--${stray} does not apply to ${name}.`)
      const target = { ...surroundings(), file: file && resolve(file), undo, managed, ...flags }
      const step = host.step?.(target, undo === true)
      const wirings = await host.wirings(target)
      const changes = planOf(wirings, target.home, undo)
      const gaps = undo ? [] : wirings.flatMap((wiring) => wiring.gaps ?? []).map((gap) => `Warning: ${gap}`)
      if (gaps.length > 0) process.exitCode = 1
      if (changes.length === 0 && !step)
        return print(`Nothing to change: ${name} is ${undo ? 'not' : 'already'} set up.`, ...gaps)

      const plan = [...changes.map((change) => `${diffOf(change)}\n`), ...(step ? [step.summary] : []), ...gaps]
      if (!(await agreed(plan, options))) return
      applyPlan(changes, target.home, { undo, shared: managed })
      await step?.run()
      const done = gaps.length > 0 ? 'Done, but the warnings above stand.' : 'Done.'
      print(undo ? "Done. The guard's entries are removed." : `${done} ${host.next}`)
    })
}
