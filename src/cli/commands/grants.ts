import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { GrantView } from '../../guard/api.ts'
import { toolName, withOperator } from '../operator.ts'
import { wholeNumber } from '../options.ts'
import { localTime, print, printJson, table } from '../print.ts'

interface AddOptions {
  server?: string
  folder?: string
  cap: number
  json?: boolean
}

const listing = (grants: GrantView[]): string =>
  table([
    ['GRANT', 'TOOL', 'USED', 'SINCE', 'DESTINATIONS'],
    ...grants.map((grant) => [
      grant.id,
      toolName(grant),
      `${grant.used} of ${grant.cap}`,
      localTime(grant.at),
      grant.destinations.join(', ') + (grant.folder === undefined ? '' : ` (in ${grant.folder})`),
    ]),
  ]).join('\n')

/** What each grant was last used on, such as the mails that it moved. */
const uses = (grants: GrantView[]): string[] => {
  const rows = grants.flatMap(({ id, uses }) => uses.map(({ at, on }) => [id, localTime(at), on.join(', ')]))
  return rows.length > 0 ? ['', ...table([['GRANT', 'WHEN', 'USED ON'], ...rows])] : []
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('list the standing grants')
    .option('--json', 'print an array of objects')
    .action(({ json }: { json?: boolean }) =>
      withOperator(async (operator) => {
        const grants = await operator.grants()
        if (json) return printJson(grants)
        print(grants.length > 0 ? listing(grants) : 'No standing grants.', ...uses(grants))
      }),
    )

  command
    .command('add')
    .description('let a tool reach these destinations without a question')
    .argument('<tool>')
    .argument('[destinations...]', 'addresses, channels or origins; for a shell, the exact command')
    .option('--server <name>', 'the MCP server that has the tool')
    .option('--folder <dir>', 'for a shell, where the command may run (default: the current folder)')
    .option('--cap <uses>', 'how often it may be used', wholeNumber(1), 100)
    .option('--json', 'print the grant as an object')
    .action((tool: string, destinations: string[], { json, folder = '.', ...terms }: AddOptions) =>
      withOperator(async (operator) => {
        const grant = await operator.grant({ tool, destinations, folder: resolve(folder), ...terms })
        return json ? printJson(grant) : print(listing([grant]))
      }),
    )

  command
    .command('revoke')
    .description('end a standing grant')
    .argument('<id>')
    .action((id: string) =>
      withOperator(async (operator) => {
        await operator.revokeGrant(id)
        print('Revoked.')
      }),
    )
}
