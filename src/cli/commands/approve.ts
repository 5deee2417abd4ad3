import { type Command, Option } from 'commander'
import { GloveboxError } from '../../errors.ts'
import { withOperator } from '../operator.ts'
import { wholeNumber } from '../options.ts'
import { print } from '../print.ts'

interface Options {
  task?: boolean
  always?: boolean
  cap?: number
}

const DONE = {
  once: 'Approved, for these exact arguments, one time.',
  task: 'Approved for this task: until your next request, an hour at most.',
  always: 'Approved as a standing grant. `glovebox grants` lists and revokes it.',
}

export function define(command: Command): void {
  command
    .argument('<id>', 'a request or a withheld definition, from `glovebox pending`')
    .addOption(
      new Option('--task', 'also allow this tool and these destinations until your next request').conflicts('always'),
    )
    .option('--always', 'make it a standing grant')
    .option('--cap <uses>', 'how often the standing grant may be used', wholeNumber(1))
    .action((id: string, { task, always, cap }: Options) => {
      if (cap !== undefined && !always) throw new GloveboxError('ERR_USAGE', '--cap needs --always.')
      return withOperator(async (operator) => {
        if ((await operator.definitions()).some((definition) => definition.id === id)) {
          await operator.acceptDefinition(id)
          return print('Accepted the definition.')
        }
        const answer = always ? 'always' : task ? 'task' : 'once'
        await operator.answer(id, answer, { cap })
        print(DONE[answer])
      })
    })
}
