import type { Command } from 'commander'
import { withOperator } from '../operator.ts'
import { oneLine, print } from '../print.ts'

export function define(command: Command): void {
  command
    .argument('<session>', 'an id from `glovebox sessions`')
    .option('--false-alarm', 'only lift the quarantine, which leaves plain taint')
    .option('--reason <text>', 'why, for the record')
    .action((id: string, { falseAlarm, reason }: { falseAlarm?: boolean; reason?: string }) =>
      withOperator(async (operator) => {
        await (falseAlarm ? operator.falseAlarm(id, reason) : operator.clear(id, reason))
        print(oneLine(`Session ${id} is now ${(await operator.session(id)).taint}.`))
      }),
    )
}
