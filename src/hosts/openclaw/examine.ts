import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { messageOf } from '../../errors.ts'
import { isRecord, stringsIn, walk } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { findingsOf, TRIAL } from '../assistant/examine.ts'
import { isOurServer } from '../assistant/wiring.ts'
import { type Finding, fail, type Surroundings, warn } from '../setup/host.ts'
import { enabledIn, type Settings } from '../setup/syntax.ts'
import { channelsOf, configFile, nativeToolsOn, settingsOf } from './settings.ts'
import { ENTRY, isOurPlugin, LOADED, SERVER } from './wiring.ts'

type Hook = (event: object, context: object) => Promise<{ blockReason?: string } | undefined>

function whyOff(at: Settings): string | undefined {
  const allowed = stringsIn(at('plugins', 'allow'))
  const switches: [boolean, string][] = [
    [!stringsIn(at(...LOADED)).some(isOurPlugin), 'OpenClaw is here, and the plugin is not in it.'],
    [at('plugins', 'enabled') === false, '"plugins.enabled" turns all plugins off.'],
    [at(...ENTRY, 'enabled') !== true, 'The plugin is turned off.'],
    [stringsIn(at('plugins', 'deny')).includes('glovebox'), '"plugins.deny" names the plugin.'],
    [allowed.length > 0 && !allowed.includes('glovebox'), '"plugins.allow" leaves the plugin out.'],
    [at(...ENTRY, 'hooks', 'allowConversationAccess') !== true, 'The plugin is not allowed to see who wrote a prompt.'],
  ]
  return switches.find(([isOff]) => isOff)?.[1]
}

/** Loads the plugin as OpenClaw would, and gives it a call that must always be refused. The call itself is only text. */
async function whyBroken(at: Settings, file: string): Promise<string | undefined> {
  const hooks = new Map<string, Hook>()
  const api = {
    pluginConfig: at(...ENTRY, 'config'),
    on: hooks.set.bind(hooks),
    registerAgentToolResultMiddleware() {},
    registerTrustedToolPolicy: ({ evaluate }: { evaluate: Hook }) => hooks.set('policy', evaluate),
  }
  try {
    const folder = stringsIn(at(...LOADED)).find(isOurPlugin) ?? ''
    ;(await import(pathToFileURL(join(folder, 'index.js')).href)).default.register(api)
    const context = { runId: TRIAL.session, sessionId: TRIAL.session }
    await hooks.get('before_agent_run')?.({ prompt: '', messages: [], senderIsOwner: true }, context)
    const { blockReason = 'It had no objection.' } =
      (await hooks.get('policy')?.({ toolName: 'write', params: { path: file, content: '' } }, context)) ?? {}
    return TRIAL.refusal.test(blockReason)
      ? undefined
      : `The plugin did not judge a test call. ${excerpt(blockReason, 300)}`
  } catch (error) {
    return `The plugin cannot be loaded. ${excerpt(messageOf(error), 300)}`
  }
}

function gapsIn(at: Settings): Finding[] {
  const records = [...walk(at())].filter(isRecord)
  const runtimes = records
    .flatMap(({ agentRuntime }) => (isRecord(agentRuntime) ? [String(agentRuntime.id)] : []))
    .concat(enabledIn(at('plugins', 'entries')).filter((id) => ['codex', 'copilot', 'acpx'].includes(id)))
    .filter((id) => !['openclaw', 'auto', 'pi'].includes(id))
  const gaps = [...new Set(runtimes)].map((id) =>
    fail(
      'openclaw.runtime',
      `The ${excerpt(id)} runtime has native tools of its own, whose results bypass the guard.`,
      'Turn it off, and set "agentRuntime": { "id": "openclaw" } for its models.',
    ),
  )
  const isCode = (mode: unknown) => mode === true || mode === 'auto'
  if (
    records.some(({ codeMode: it }) => isCode(isRecord(it) ? it.enabled : it)) ||
    at('tools', 'toolSearch') === true
  ) {
    const message = 'The agent calls its tools from scripts, whose results no hook sees, so each script taints.'
    gaps.push(warn('openclaw.scripts', message, 'Remove "tools.codeMode" and "tools.toolSearch".'))
  }
  return gaps
}

export async function examineOpenClaw(where: Surroundings): Promise<Finding[]> {
  const file = configFile(where)
  if (!existsSync(file)) return []
  const { at } = settingsOf(where)
  const sandboxed = isOurServer(at(...SERVER))
  return findingsOf(
    {
      host: 'openclaw',
      sandboxed,
      tools: nativeToolsOn(at),
      channels: channelsOf(at),
      gaps: gapsIn(at),
      fault: whyOff(at) ?? (await whyBroken(at, file)),
      servers: enabledIn(at('mcp', 'servers')).filter((name) => !sandboxed || name !== 'glovebox'),
    },
    where,
  )
}
