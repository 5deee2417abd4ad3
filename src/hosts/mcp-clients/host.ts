import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError, messageOf } from '../../errors.ts'
import { realOrSame } from '../../files.ts'
import { excerpt } from '../../printable.ts'
import { SYSTEM, systemSocket } from '../../server/system.ts'
import { textOf } from '../setup/exact-text.ts'
import type { Host, Target, Wiring } from '../setup/host.ts'
import { valueAt } from '../setup/json-file.ts'
import { agentFor } from './clients.ts'
import { agentOf, type Entry, entriesIn, gatewayWords } from './entry.ts'
import { examineClients } from './examine.ts'
import { configWirings, type Needs, readLedger } from './ledger.ts'
import { nameFor } from './name.ts'
import { obstacleTo } from './obstacles.ts'
import { foldersOf } from './workspace.ts'
import { isWrapped, unwrap, wrap } from './wrap.ts'

function entriesOf(file: string): Entry[] {
  try {
    if (!existsSync(file)) throw new Error('There is no such file.')
    const entries = entriesIn(textOf(file))
    if (!entries) throw new Error('It has neither "mcpServers" nor "servers".')
    return entries
  } catch (cause) {
    throw new GloveboxError('ERR_SETUP', `${file} cannot be set up. ${messageOf(cause)}`, { cause })
  }
}

const keyOf = ({ path }: Entry): string => JSON.stringify(path)

function clientWiring(file: string, home: string, agent: string, blocked: ReadonlyMap<string, string>): Wiring {
  const isDue = (entry: Entry) => !gatewayWords(entry) && !blocked.has(keyOf(entry))
  // Claude Code's hook knows a server by the entry's word, and so does a config that labels it.
  const keepsName = ({ name }: Entry) =>
    agentFor(file) === 'claude-code' || valueAt(textOf(join(home, 'config.json')), ['servers', name]) !== undefined
  return {
    file,
    wire(text) {
      const all = entriesIn(text) ?? []
      return all
        .filter((entry) => isDue(entry) || isWrapped(entry))
        .reduce((rest, entry) => wrap(rest, entry, { name: nameFor(entry, all, keepsName(entry)), agent, home }), text)
    },
    unwire: (text) => (entriesIn(text) ?? []).filter(isWrapped).reduce(unwrap, text),
  }
}

async function wirings(target: Target): Promise<Wiring[]> {
  const { file = '', home, undo } = target
  const entries = undo ? [] : entriesOf(file)
  const usesVsCode = Object.keys(readLedger(home)).some((other) => agentFor(other) === 'vscode')
  const agent = agentFor(file, usesVsCode)
  const blocked = new Map<string, string>()
  await Promise.all(
    entries.map(async (entry) => {
      const why = !gatewayWords(entry) && (await obstacleTo(entry))
      if (why) blocked.set(keyOf(entry), why)
    }),
  )
  const gaps = entries
    .filter(({ fields }) => fields.disabled !== true)
    .flatMap((entry) => {
      const [name, why] = [excerpt(entry.name), blocked.get(keyOf(entry))]
      if (why) return [`"${name}" cannot be wrapped, so it bypasses the guard. ${why}`]
      return [undefined, agent].includes(agentOf(entry)) || agent === 'claude-code'
        ? []
        : [`"${name}" has a session of its own, so it shares no taint with the others. Give it --agent ${agent}.`]
    })
  const needs: Needs = {
    protect: [...new Set([file, realOrSame(file)])],
    workspace: [...new Set(entries.flatMap((entry) => foldersOf(entry, file, target)))],
  }
  if (systemSocket()) gaps.push(`Only root can change the policy. Add to ${SYSTEM.config}: ${JSON.stringify(needs)}`)
  return [{ ...clientWiring(file, home, agent, blocked), gaps }, ...configWirings(home, file, needs)]
}

export const mcpClients: Host = {
  takesFile: true,
  wirings,
  next: 'Restart the client. `glovebox doctor` proves that its servers start behind the guard.',
  examine: examineClients,
}
