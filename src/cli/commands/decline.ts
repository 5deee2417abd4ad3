import type { Command } from 'commander'
import { withOperator } from '../operator.ts'
import { print } from '../print.ts'

export function define(command: Command): void {
  command.argument('<id>', 'a request, from `glovebox pending`').action((id: string) =>
    withOperator(async (operator) => {
      if ((await operator.definitions()).some((definition) => definition.id === id)) {
        return print('The definition stays withheld.')
      }
      await operator.answer(id, 'no')
      print('Declined.')
    }),
  )
}
