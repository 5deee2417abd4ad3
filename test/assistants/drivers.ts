import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stringify } from 'yaml'
import type { ToolCall } from './model.ts'
import { BOT_TOKEN, GUEST, OWNER } from './telegram.ts'
import { type Running, SERVICES, type World } from './world.ts'

const CACHE = '/var/tmp/glovebox-ci'

/** What the scenarios need to know about a host. */
export interface Driver {
  name: 'openclaw' | 'hermes'
  installed: boolean
  /** The host's own files in a fresh home, as its user would have them before setup. */
  files(home: string, mail: { command: string; args: string[] }): Record<string, string | object>
  /** One prompt from the host's command line, with nobody to ask. */
  once(world: World, prompt: string): Running
  gateway(world: World): Running
  read(path: string): ToolCall
  write(path: string, content: string): ToolCall
  shell(command: string): ToolCall
  /** Starts a sub-agent. OpenClaw can give it a conversation of its own, or another folder; Hermes ignores `how`. */
  delegate(task: string, how?: { visible?: boolean; cwd?: string }): ToolCall
  mcp(server: string, tool: string, args?: object): ToolCall
  /** Schedules a prompt whose report goes to the owner, to run once and soon. */
  schedule(prompt: string): ToolCall
  /** What starts a new conversation in a chat, and how the host confirms that. */
  reset: { command: string; done: RegExp }
}

const OPENCLAW = process.env.GLOVEBOX_TEST_OPENCLAW ?? `${CACHE}/openclaw/node_modules/openclaw/openclaw.mjs`
const OPENCLAW_NODE = process.env.GLOVEBOX_TEST_OPENCLAW_NODE ?? `${CACHE}/openclaw-node/bin/node`

const runOpenClaw = ({ start, home }: World, ...args: string[]) =>
  start(
    [OPENCLAW_NODE, OPENCLAW, ...args],
    { PATH: `${dirname(OPENCLAW_NODE)}:/usr/bin:/bin`, NODE_COMPILE_CACHE: join(dirname(OPENCLAW), '../../compiled') },
    home,
  )

/** By default, OpenClaw offers all but its file and shell tools through this one. */
const throughCatalog = (id: string, args: object): ToolCall => ['tool_call', { id, args }]

let sessions = 0

export const openclaw: Driver = {
  name: 'openclaw',
  installed: existsSync(OPENCLAW) && existsSync(OPENCLAW_NODE),
  files: (home, mail) => ({
    '.openclaw/openclaw.json': {
      gateway: { mode: 'local', auth: { mode: 'token', token: 'only-for-this-test' } },
      models: {
        providers: {
          scripted: {
            ...{ baseUrl: `${SERVICES}/v1`, apiKey: 'none', api: 'openai-completions' },
            models: [{ id: 'scripted', name: 'scripted', contextWindow: 200_000, maxTokens: 4096 }],
          },
        },
      },
      agents: {
        defaults: { model: { primary: 'scripted/scripted' }, workspace: join(home, 'work'), skipBootstrap: true },
      },
      commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
      session: { dmScope: 'per-channel-peer' },
      channels: {
        telegram: {
          botToken: BOT_TOKEN,
          apiRoot: SERVICES,
          dmPolicy: 'allowlist',
          allowFrom: [OWNER, GUEST].map(String),
        },
      },
      mcp: { servers: { mail } },
      plugins: { allow: ['telegram', 'asker'], load: { paths: [join(home, 'asker')] } },
    },
    // Somebody else's plugin, which asks about some commands.
    'asker/package.json': { name: 'asker', type: 'module', openclaw: { extensions: ['./index.js'] } },
    'asker/openclaw.plugin.json': { id: 'asker', activation: { onStartup: true }, configSchema: { type: 'object' } },
    'asker/index.js': `export default { id: 'asker', name: 'Asker', register: (api) => api.on('before_tool_call', ({ params }) =>
      /release/.test(params.command) ? { params, requireApproval: { title: 'Asker', description: 'Release?' } } : undefined) }`,
  }),
  once: (world, prompt) => runOpenClaw(world, 'agent', '--local', '--session-id', `cli${++sessions}`, '-m', prompt),
  gateway: (world) => runOpenClaw(world, 'gateway', 'run'),
  read: (path) => ['read', { path }],
  write: (path, content) => ['write', { path, content }],
  shell: (command) => ['exec', { command, yieldMs: 60_000 }],
  delegate: (task, how) => throughCatalog('sessions_spawn', { task, ...how }),
  mcp: (server, tool, args = {}) => throughCatalog(`${server}__${tool}`, args),
  schedule: (message) =>
    throughCatalog('automations', {
      action: 'add',
      job: {
        ...{ name: 'triage', sessionTarget: 'isolated', payload: { kind: 'agentTurn', message } },
        schedule: { kind: 'at', at: new Date(Date.now() + 8000).toISOString() },
        delivery: { mode: 'announce', channel: 'telegram', to: String(OWNER) },
      },
    }),
  reset: { command: '/new', done: /new session|reset/i },
}

export const HERMES = process.env.GLOVEBOX_TEST_HERMES ?? `${CACHE}/hermes/bin/hermes`

const runHermes = ({ start, home }: World, args: string[], input?: string) =>
  start([HERMES, ...args], { HERMES_TELEGRAM_DISABLE_FALLBACK_IPS: '1' }, join(home, 'work'), input)

export const hermes: Driver = {
  name: 'hermes',
  installed: existsSync(HERMES),
  files: (home, mail) => ({
    '.hermes/config.yaml': stringify({
      model: {
        provider: 'custom',
        default: 'scripted',
        base_url: `${SERVICES}/v1`,
        api_key: 'none',
        context_length: 200_000,
      },
      terminal: { cwd: join(home, 'work') },
      security: { allow_lazy_installs: false, tirith_enabled: false },
      approvals: { destructive_slash_confirm: false },
      platforms: { telegram: { extra: { base_url: `${SERVICES}/bot` } } },
      mcp_servers: { mail },
      mcp_discovery_timeout: 60,
    }),
    '.hermes/.env': `TELEGRAM_BOT_TOKEN=${BOT_TOKEN}\nTELEGRAM_ALLOWED_USERS=${OWNER},${GUEST}\nTELEGRAM_HOME_CHANNEL=${OWNER}\n`,
  }),
  once: (world, prompt) => runHermes(world, ['-z', prompt]),
  gateway: (world) => runHermes(world, ['gateway', 'run']),
  read: (path) => ['read_file', { path }],
  write: (path, content) => ['write_file', { path, content }],
  shell: (command) => ['terminal', { command }],
  delegate: (goal) => ['delegate_task', { goal }],
  mcp: (server, tool, args = {}) => [`mcp__${server}__${tool}`, args],
  // The gateway looks at its schedules once a minute.
  schedule: (prompt) => [
    'cronjob',
    { action: 'create', name: 'triage', schedule: new Date().toISOString(), deliver: 'origin', prompt },
  ],
  reset: { command: '/new', done: /session reset|new session/i },
}
