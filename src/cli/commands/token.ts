import type { Command } from 'commander'
import { peek } from '../../effects/path-resolve.ts'
import type { Token, TokenView } from '../../guard/api.ts'
import { isTokenFault } from '../../guard/bearer.ts'
import { loadToken, saveToken } from '../../guard/token-file.ts'
import { deriveToken } from '../../guard/token-terms.ts'
import type { Allowance } from '../../tokens/allowance.ts'
import { leafOf } from '../../tokens/token.ts'
import { withOperator } from '../operator.ts'
import { localTime, print, printJson, table, warn } from '../print.ts'
import { revoke } from '../token-revoke.ts'
import { type TermFlags, termsFrom, withTermFlags } from '../token-terms.ts'

type NewToken = TermFlags & { out: string }

const OUT = ['--out <file>', "where to write the token and its holder's private key, with mode 0600"] as const

async function save(file: string, token: Token): Promise<void> {
  await saveToken(file, token)
  const { id, tools } = leafOf(token)
  print(id)
  // It may be made later, or be on another machine. Until then, a sandbox that is given it does not start.
  const folders = new Set(Object.values(tools).flatMap(({ read = [], write = [] }) => [...read, ...write]))
  for (const folder of folders) if (!peek(folder)?.isDirectory()) warn(`${folder} is not a folder on this machine.`)
}

/** Such as `read /srv/notes; cleanOnly`. */
function inWords(allowance: Allowance): string {
  const words = Object.entries(allowance).flatMap(([field, value]) => {
    if (typeof value === 'boolean') return value ? field : []
    if (Object.keys(value).length === 0 && field !== 'whenTainted') return []
    return `${field} ${Array.isArray(value) ? value.join(', ') : JSON.stringify(value)}`
  })
  return words.join('; ') || 'no folder and no host'
}

const described = (links: TokenView[]): string[] => [
  ...table([
    ['ID', 'HOLDER', 'EXPIRES', 'DEPTH'],
    ...links.map(({ id, holder, expiresAt, depth }) => [id, holder, localTime(expiresAt), depth]),
  ]),
  '',
  'It is valid, and permits:',
  ...table(
    Object.entries(links.at(-1)?.tools ?? {}).map(([tool, allowance]) => [tool, inWords(allowance)]),
    '  ',
  ),
]

const verify = (file: string, { json }: { json?: boolean }) =>
  withOperator(async (operator) => {
    try {
      const links = await operator.tokens.verify(await loadToken(file))
      return json ? printJson({ valid: true, links }) : print(described(links).join('\n'))
    } catch (error) {
      if (!isTokenFault(error)) throw error
      process.exitCode = 1
      return json ? printJson({ valid: false, code: error.code, message: error.message }) : print(error.message)
    }
  })

export function define(command: Command): void {
  withTermFlags(command.command('issue').requiredOption(...OUT))
    .description("make a token with this home's key, and print its id; it lasts an hour unless told otherwise")
    .action(({ out, ...flags }: NewToken) =>
      withOperator(async (operator) => save(out, await operator.tokens.issue(await termsFrom(flags)))),
    )

  withTermFlags(command.command('derive').requiredOption(...OUT))
    .description('make a narrower token offline, and print its id; what the flags leave out is inherited')
    .argument('<parent>', "a token file with its holder's key")
    .action(async (file: string, { out, ...flags }: NewToken) => {
      const parent = await loadToken(file)
      await save(out, deriveToken(parent, await termsFrom(flags, Object.keys(leafOf(parent).tools))))
    })

  command
    .command('verify')
    .description('say what a token permits; exits 1 if the guard would not accept it')
    .argument('<file>')
    .option('--json', 'print an object')
    .action(verify)

  command
    .command('revoke')
    .description('end a token and all that are derived from it, at once')
    .argument('<file|id>')
    .option('--reason <text>', 'why; the receipt keeps a digest of it')
    .action(revoke)

  command
    .command('release')
    .description('let a session that has presented a token make calls without one again')
    .argument('<session>')
    .action((session: string) =>
      withOperator(async (operator) => {
        await operator.tokens.release(session)
        print('Released.')
      }),
    )

  command
    .command('issuer')
    .description("print this home's public key, for `tokens.issuers` in another guard's config")
    .action(() => withOperator(async (operator) => print(await operator.tokens.issuer())))
}
