import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { messageOf } from '../../errors.ts'
import { recordOf } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { quoted } from '../../shell-word.ts'
import { childServer } from '../mcp/links/child.ts'
import { listTools } from '../mcp/list-tools.ts'
import { textOf } from '../setup/exact-text.ts'
import { type Finding, fail, ok, type Surroundings, warn } from '../setup/host.ts'
import { agentFor, projectOf, usualFiles } from './clients.ts'
import { agentOf, type Entry, entriesIn, gatewayWords, hasVariable, serverWords, wordsOf } from './entry.ts'
import { readLedger } from './ledger.ts'
import { plainObstacle } from './obstacles.ts'
import { filled } from './workspace.ts'
import { isWrapped } from './wrap.ts'

const LOG_CHARS = 4000

const nameOf = ({ name }: Entry): string => `"${excerpt(name)}"`

const setupOf = (file: string): string => `glovebox setup mcp ${quoted(file)}`

/** Starts a guarded entry as its client would, with little more than its own `env`, and calls no tool. */
async function tryServer(entry: Entry, file: string, where: Surroundings): Promise<Finding> {
  const [check, server] = ['mcp.start', `${nameOf(entry)} in ${file}`]
  const fill = (word: unknown) => filled(String(word), file, where)
  const words = wordsOf(entry).map(fill)
  const isGone = (word = '') => isAbsolute(word) && !hasVariable(word) && !existsSync(word)
  const gone = words.slice(0, words.indexOf('mcp')).find((word) => isGone(word))
  const mend = isWrapped(entry) ? setupOf(file) : 'Correct that path, or run the setup that wrote it again.'
  if (gone) return fail(check, `${server} cannot start, since ${gone} is gone.`, mend)
  const program = fill(serverWords(entry)[0] ?? '')
  if (isGone(program)) return fail(check, `${server} cannot start, since ${program} is gone.`, 'Correct its command.')

  // Any pull can change a project's file, so its commands are never run from here.
  if (projectOf(file, where.userHome))
    return ok(check, `${server} is wrapped. It is a project's, so it was not started.`)
  const { env: given, envFile, cwd } = entry.fields
  const env = Object.fromEntries(Object.entries(recordOf(given)).map(([name, value]) => [name, fill(value)]))
  const folder = cwd === undefined ? where.userHome : fill(cwd)
  if (envFile || hasVariable([words, env, folder]) || entry.path[0] === 'projects') {
    return ok(check, `${server} is wrapped. It needs values that only the client has, so it was not started.`)
  }
  let log = ''
  const onLog = (text: string) => (log = (log + text).slice(-LOG_CHARS))
  try {
    const bare = { HOME: where.userHome, PATH: where.env.PATH, ...env }
    await listTools(childServer(words, bare, { cwd: folder, onLog }))
  } catch (error) {
    const why = log.match(/(?<=^glovebox: ).*/gm)?.at(-1) ?? messageOf(error)
    return fail(check, `${server} does not start. ${excerpt(why, 300)}`, 'Run its command by itself to see why.')
  }
  return ok(check, `${server} started behind the guard.`)
}

async function examineFile(
  file: string,
  all: Entry[],
  where: Surroundings,
  agent: string,
  isHooked: boolean,
): Promise<Finding[]> {
  const entries = all.filter(({ fields }) => fields.disabled !== true)
  const guarded = entries.filter(gatewayWords)
  const findings: Finding[] = []
  const bypassing = isHooked ? [] : entries.filter((entry) => !guarded.includes(entry))
  for (const entry of bypassing) {
    const fix = plainObstacle(entry) ?? setupOf(file)
    findings.push(fail('mcp.bypass', `${nameOf(entry)} in ${file} bypasses the guard.`, fix))
  }
  const sessions = new Set([...guarded.map(agentOf), ...(agent === agentFor(file) ? [] : [agent])])
  if (!isHooked && sessions.size > 1) {
    const message = `The client of ${file} has servers in different sessions, so what one reads does not taint the others.`
    findings.push(fail('mcp.session', message, `Give each server in that file --agent ${agent}.`))
  }
  for (const entry of guarded) findings.push(await tryServer(entry, file, where))
  return findings
}

export async function examineClients(where: Surroundings, earlier: readonly Finding[]): Promise<Finding[]> {
  const findings: Finding[] = []
  const files = [...new Set([...usualFiles(where), ...Object.keys(readLedger(where.home))])].map((file) => {
    try {
      return { file, entries: entriesIn(textOf(file)) ?? [] }
    } catch (error) {
      findings.push(warn('mcp.config', `${file} could not be checked. ${messageOf(error)}`, 'Correct that file.'))
      return { file, entries: [] }
    }
  })
  // Claude Code's hook decides every MCP call itself.
  const hasHook = earlier.some(({ check }) => check === 'claude-code.hook')
  const usesVsCode = files.some(({ file, entries }) => agentFor(file) === 'vscode' && entries.length > 0)
  for (const { file, entries } of files) {
    const agent = agentFor(file, usesVsCode)
    findings.push(...(await examineFile(file, entries, where, agent, hasHook && agent === 'claude-code')))
  }
  return findings
}
