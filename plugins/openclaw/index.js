import { spawn } from 'node:child_process'

// OpenClaw runs a copy of whatever a plugin imports, and carries on unguarded if that fails to load. It also loads a
// plugin several times, and gives a call to one copy and its result to another. So this file imports nothing of
// ours: it passes each hook to one relay process, and refuses whenever that gives no answer.

/** Past the guard's own patience, since OpenClaw sends a reply unchecked when a hook runs out of time. */
const PATIENCE_MS = 190_000
const UNREACHABLE = 'Glovebox: The guard cannot be reached.'

const text = (text) => [{ type: 'text', text }]

const refuseCall = (why) => ({ block: true, blockReason: `${why} The call was refused.` })

/** Each hook, with what it answers in place of the guard. */
const REFUSALS = {
  before_dispatch: (why) => ({ handled: true, text: `${why} The message was not read.` }),
  before_agent_run: (why) => ({ outcome: 'block', reason: why, message: why }),
  policy: refuseCall,
  before_tool_call: refuseCall,
  reply_payload_sending: (why) => ({ payload: { text: `${why} The reply was withheld.` } }),
  message_sending: (why, { metadata }, { sessionKey }) => {
    if (metadata?.mediaUrls?.length) return { cancel: true, cancelReason: why }
    return sessionKey === undefined ? undefined : { content: `${why} The message was withheld.` }
  },
  result: (why) => ({ content: text(`${why} The result was withheld.`) }),
}

function startRelay({ node, relay, home }, onEnd) {
  const child = spawn(node, [relay, home], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'], windowsHide: true })
  const waiting = new Map()
  let lastId = 0
  const end = () => {
    onEnd()
    for (const settle of waiting.values()) settle({ failure: UNREACHABLE })
  }
  child.on('error', end).on('disconnect', end).unref()
  child.on('message', (reply) => waiting.get(reply.id)?.(reply))
  child.channel?.unref()

  return (request) =>
    new Promise((resolve) => {
      const id = ++lastId
      const timer = setTimeout(() => settle({ failure: UNREACHABLE }), PATIENCE_MS)
      function settle(reply) {
        clearTimeout(timer)
        waiting.delete(id)
        resolve(reply)
      }
      waiting.set(id, settle)
      try {
        child.send({ id, ...request })
      } catch {
        settle({ failure: UNREACHABLE })
      }
    })
}

const RELAYS = Symbol.for('glovebox.relays')

function relayFor(settings) {
  globalThis[RELAYS] ??= new Map()
  const [relays, key] = [globalThis[RELAYS], JSON.stringify([settings.node, settings.relay, settings.home])]
  if (!relays.has(key)) {
    const relay = startRelay(settings, () => relays.get(key) === relay && relays.delete(key))
    relays.set(key, relay)
  }
  return relays.get(key)
}

/** Who started a session and where its tools work, which no hook is told. If this throws, OpenClaw stops the run. */
function storedAbout({ runtime }, { agentId, sessionKey }) {
  if (!agentId || !sessionKey) return {}
  const { spawnedBy, spawnedCwd, execHost } = runtime.agent.session.getSessionEntry({ agentId, sessionKey }) ?? {}
  const { agents, tools } = runtime.config.current()
  return { record: { spawnedBy, spawnedCwd, execHost }, config: { agents, tools: { exec: tools?.exec } } }
}

export default {
  id: 'glovebox',
  name: 'Glovebox',
  register(api) {
    async function ask(hook, event, context) {
      const { answer, failure } = await Promise.resolve()
        .then(() => relayFor(api.pluginConfig)({ hook, event, context }))
        .catch(() => ({ failure: UNREACHABLE }))
      return failure ? REFUSALS[hook]?.(failure, event, context) : answer
    }
    // The arguments of the last hook that gives any are the ones that run, so ours comes last.
    const on = (hook, handle = (event, context) => ask(hook, event, context), priority = -1000) =>
      api.on(hook, handle, { priority, timeoutMs: PATIENCE_MS + 10_000 })

    on('before_dispatch', undefined, 1000)
    on('before_reset', (_, context) => ask('before_reset', {}, context))
    on('subagent_spawned')
    on('before_prompt_build', (_, context) => ask('before_prompt_build', {}, context))
    on('before_agent_run', ({ systemPrompt, messages, ...event }, context) => {
      const last = messages.at(-1)
      const added = last?.role === 'custom' ? last.content : undefined
      const roles = messages.map(({ role }) => role)
      return ask('before_agent_run', { ...event, roles, added, ...storedAbout(api, context) }, context)
    })
    // Of the hooks, the first that asks is the only one, and later ones cannot change the arguments. A policy runs before
    // them all, and its question is put separately.
    api.registerTrustedToolPolicy({
      id: 'gate',
      description: 'Decides each tool call.',
      async evaluate(event, context) {
        const answer = await ask('policy', event, context)
        if (!answer?.requireApproval) return answer
        const onResolution = (decision) => ask('resolution', { toolCallId: event.toolCallId, decision }, context)
        // OpenClaw fills in the id for a hook alone, and shows no question without it.
        return { ...answer, requireApproval: { ...answer.requireApproval, pluginId: 'glovebox', onResolution } }
      },
    })
    on('before_tool_call', async ({ toolName, toolCallId, params }, context) => {
      return (await ask('before_tool_call', { toolName, toolCallId }, context)) ?? { params }
    })
    api.registerAgentToolResultMiddleware(
      async (event, context) => {
        const answer = await ask('result', event, context)
        return answer && { result: { ...event.result, content: answer.content } }
      },
      { runtimes: ['openclaw', 'codex'] },
    )
    on('before_agent_finalize', ({ lastAssistantMessage }, context) =>
      ask('before_agent_finalize', { lastAssistantMessage }, context),
    )
    on('reply_payload_sending', ({ payload }, context) => ask('reply_payload_sending', { payload }, context))
    on('message_sending', async (event, context) => {
      const answer = await ask('message_sending', event, context)
      if (answer?.textAlone === undefined) return answer
      // This hook cannot take a picture out. So that message is stopped, and its text is sent by itself.
      try {
        const { to, threadId, metadata } = event
        const adapter = await api.runtime.channel.outbound.loadAdapter(metadata.channel)
        await adapter.sendText({ cfg: api.config, to, threadId, accountId: metadata.accountId, text: answer.textAlone })
        return { cancel: true, cancelReason: 'Glovebox sent its text without the picture.' }
      } catch (error) {
        return { cancel: true, cancelReason: `Glovebox could not send it without its picture: ${error}` }
      }
    })
  },
}
