import { loadConfig } from '../../config/load.ts'
import { serverLabels } from '../../effects/labels/servers.ts'
import { messageOf } from '../../errors.ts'
import { excerpt } from '../../printable.ts'
import { DAY_MS } from '../../time.ts'
import { type Finding, fail, ok, type Surroundings, warn } from '../setup/host.ts'
import { authenticates } from './owners.ts'
import type { AssistantName } from './protocol.ts'
import { tokenExpiry } from './wiring.ts'

const WARNING_DAYS = 14

/** What a host's own settings say. */
export interface Survey {
  host: AssistantName
  /** Why the plugin does not guard it, if so. */
  fault: string | undefined
  /** The native tools that the model is offered, and the MCP servers other than ours. */
  tools: string[]
  servers: string[]
  sandboxed: boolean
  /** The chat services that it is connected to. */
  channels: string[]
  /** Whatever else gets past the guard. */
  gaps: Finding[]
}

/** The session of the call that proves a plugin, and how the guard's refusal of it reads. */
export const TRIAL = { session: 'glovebox-doctor', refusal: /touches the guard/ }

const names = (list: readonly string[]): string => list.map((name) => excerpt(name)).join(', ')

function examineTools({ host, fault, tools, servers, sandboxed }: Survey): Finding[] {
  const setup = `glovebox setup ${host}${sandboxed ? ' --sandboxed --read DIR --write DIR' : ''}`
  if (fault) {
    const outside = [...tools, ...servers.map((server) => `the MCP server ${server}`)]
    return [
      fail(`${host}.plugin`, fault, setup),
      ...(outside.length > 0 ? [fail(`${host}.tools`, `These bypass the guard: ${names(outside)}.`, setup)] : []),
    ]
  }
  const proven = ok(`${host}.plugin`, 'The plugin refused a test call.')
  if (!sandboxed) return [proven, ok(`${host}.tools`, 'Every native tool and MCP server is under the gate.')]
  return tools.length > 0
    ? [proven, fail(`${host}.tools`, `These native tools are on, outside the sandbox: ${names(tools)}.`, setup)]
    : [proven, ok(`${host}.tools`, 'The native tools are off.')]
}

async function examineToken(where: Surroundings, host: AssistantName): Promise<Finding> {
  const [check, fix] = [`${host}.token`, `Run \`glovebox setup ${host} --sandboxed\` again, with its folders.`]
  try {
    const days = Math.floor(((await tokenExpiry(where, host)) - Date.now()) / DAY_MS)
    const message = `The sandboxed tools' token has ${days} days left.`
    return days < WARNING_DAYS ? warn(check, message, fix) : ok(check, message)
  } catch (error) {
    return fail(check, `The sandboxed tools refuse every call. ${messageOf(error)}`, fix)
  }
}

export async function findingsOf(survey: Survey, where: Surroundings): Promise<Finding[]> {
  const { host, fault, servers, channels, sandboxed, gaps } = survey
  const findings = [...examineTools(survey), ...gaps]
  if (fault) return findings
  if (sandboxed) findings.push(await examineToken(where, host))

  const config = await loadConfig(where.home)
  const hasOwner = (channel: string) => config.owner?.some((address) => address.startsWith(`${channel}:`))
  const ownerless = channels.filter((channel) => authenticates(channel) && !hasOwner(channel))
  if (ownerless.length > 0) {
    const message = `No owner is recorded for ${names(ownerless)}, so every message there counts as a stranger's.`
    findings.push(warn(`${host}.owner`, message, `glovebox setup ${host} --owner ${excerpt(ownerless[0] ?? '')}:ID`))
  }
  const isLabelled = (server: string) =>
    Object.hasOwn(config.servers ?? {}, server) || serverLabels(server) !== undefined
  const unlabelled = config.tools ? [] : servers.filter((server) => !isLabelled(server))
  if (unlabelled.length > 0) {
    const message = `No labels describe the tools of ${names(unlabelled)}, so a tainted session asks about each call.`
    findings.push(warn(`${host}.labels`, message, 'Label them under "servers" in the config.'))
  }
  return findings
}
