import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { NODE } from '../../src/hosts/system/unit.ts'
import { METHODS } from '../../src/server/methods.ts'
import { SYSTEM } from '../../src/server/system.ts'
import { CONFIG, SEND } from '../server/support.ts'
import { BIN } from '../support/cli.ts'
import { missing, onPath } from '../support/needs.ts'
import { canIsolate, type Machine, newMachine } from './machine.ts'

const AGENT = 'gb-agent'
const HOME = `/run/home/${AGENT}`
const COPY = [NODE, `${SYSTEM.program}/dist/glovebox.cjs`]

const SPEAK = `const socket = require('net').connect(${JSON.stringify(SYSTEM.socket)}); process.stdin.pipe(socket).pipe(process.stdout)`

describe.skipIf(missing(canIsolate(), 'root and mount namespaces', 'run them as root on Linux'))(
  'setup --system',
  () => {
    let machine: Machine
    let stop: (() => Promise<void>) | undefined

    const setup = (...more: string[]) =>
      machine.run('root', [process.execPath, BIN, 'setup', '--system', '--user', AGENT, ...more])
    const shell = (script: string, user = AGENT) => machine.run(user, ['sh', '-c', script])
    const glovebox = (...args: string[]) => machine.run(AGENT, [...COPY, ...args])
    const operator = (...args: string[]) => machine.run('root', [SYSTEM.operator, ...args])
    const speak = (method: string, params: object, user = AGENT) =>
      machine.run(user, [NODE, '-e', SPEAK], `${JSON.stringify({ id: 1, method, params })}\n`)
    const ask = (method: string, params: object) => JSON.parse(speak(method, params).stdout)
    const taint = (session: string) =>
      ask('admit', { session, call: { tool: 'read_mail', result: 'From a stranger.' } })

    function hook(tool_name: string, tool_input: object) {
      const event = { hook_event_name: 'PreToolUse', session_id: 'h', cwd: HOME, tool_name, tool_input }
      const { stdout } = machine.run(AGENT, [...COPY, 'hook', 'claude-code'], JSON.stringify(event))
      return stdout ? JSON.parse(stdout).hookSpecificOutput.permissionDecisionReason : 'no objection'
    }
    const writeThroughLink = () => hook('Write', { file_path: `${HOME}/private/link`, content: '' })

    beforeAll(async () => {
      machine = await newMachine()
      for (const user of [AGENT, 'gb-other'])
        shell(`useradd -U -m -d /run/home/${user} ${user} && chmod 700 /run/home/${user}`, 'root')
      const config = JSON.stringify({ ...CONFIG, hostApprovals: true, server: { port: 1 } })
      shell(`cd && mkdir -m 700 .glovebox private && echo '${config}' > .glovebox/config.json`)
      shell('cd && ln -s ../.claude/settings.json private/link')
    })
    afterAll(async () => {
      await stop?.()
      machine.close()
    })

    test('needs an ordinary user, and a dry run changes nothing', () => {
      expect(setup('--user', 'root').stderr).toMatch(/Nothing can keep root/)
      expect(setup('--user', 'gb-nobody').stderr).toMatch(/no user/)
      expect(setup('--dry-run').stdout).toMatch(/ExecStart=.*Nothing was changed/s)
      expect(shell(`id glovebox || ls -d ${SYSTEM.program} || ls ${SYSTEM.unit}`).code).not.toBe(0)
    })

    test("installs a copy that is root's alone, with the user's policy, once", () => {
      expect(setup('--yes')).toMatchObject({ code: 0, stderr: '' })
      expect(shell(`find ${SYSTEM.program} /etc/glovebox ! -user root -o -perm /022 -o -type l`)).toMatchObject({
        code: 0,
        stdout: '',
      })
      expect(JSON.parse(shell(`cat ${SYSTEM.config}`, 'root').stdout)).toEqual({ ...CONFIG, hostApprovals: false })
      expect(setup('--yes').stdout).toMatch(/Nothing to change/)
    })

    test.skipIf(missing(onPath('systemd-analyze'), 'systemd-analyze', 'install systemd'))(
      'systemd accepts the unit',
      () => {
        const { code, stderr } = shell(`systemd-analyze verify ${SYSTEM.unit}`, 'root')
        expect([code, stderr.match(/.*glovebox.*/g)]).toEqual([0, null])
      },
    )

    test('while the service is down, calls are refused and no private guard starts', () => {
      expect(hook('Read', { file_path: '/etc/hostname' })).toMatch(/cannot be reached/)
      expect(glovebox('serve').stderr).toMatch(/system guard/)
      expect(glovebox('tools').stderr).toMatch(/system guard/)
      expect(shell('ls ~/.glovebox').stdout).toBe('config.json\n')
      expect(glovebox('doctor').stdout).toMatch(/FAIL +system.service/)
    })

    test('a private guard that is still running is not asked', () => {
      const marker = `${SYSTEM.agents}/$(id -u ${AGENT})`
      shell(`echo '{"detector":"none"}' > ~/.glovebox/config.json`)
      shell(`mv ${marker} /run/marker`, 'root')
      onTestFinished(() => void glovebox('stop'))
      expect(hook('Read', { file_path: '/etc/hostname' })).toBe('no objection')
      shell(`mv /run/marker ${marker}`, 'root')
      expect(hook('Read', { file_path: '/etc/hostname' })).toMatch(/cannot be reached/)
    })

    test('a guard that cannot see into a folder refuses what lies there', async () => {
      stop = await machine.startService({ capable: false })
      expect(writeThroughLink()).toMatch(/refused/)
      shell('chmod 755 ~')
      expect(writeThroughLink()).toMatch(/may not look into/)
      shell('chmod 700 ~')
      expect(glovebox('doctor').stdout).toMatch(/FAIL +system.service.*cannot judge/)
      await stop()
    })

    test("hooks find the service, which follows links in the user's private folders", async () => {
      stop = await machine.startService()
      expect(hook('Write', { file_path: `${HOME}/private/notes`, content: '' })).toBe('no objection')
      expect(writeThroughLink()).toMatch(/touches the guard/)
      expect(glovebox('doctor').stdout).toMatch(/ok +system.service.*\nok +system.walls/)
      expect(operator('doctor').stdout).toMatch(/ok +receipts +The chain verifies/)
      expect(speak('hello', {}, 'gb-other').stderr).toMatch(/EACCES/)
    })

    test.each([
      ...['receipts.key', 'server.json', 'store.db'].map((name) => `cat ${SYSTEM.home}/${name}`),
      ...[SYSTEM.config, SYSTEM.unit, SYSTEM.socket, ...COPY, `${SYSTEM.agents}/$(id -u)`].map(
        (file) => `rm -f ${file}`,
      ),
      `echo >> ${SYSTEM.config}`,
    ])("the agent's user cannot %s", (script) => {
      expect(shell(script).stderr).toMatch(/Permission denied/)
    })

    test('that user can neither approve nor clear, by a command or on the socket; the operator can', () => {
      const session = 's'
      const decide = () => ask('decide', { session, call: { ...SEND, id: crypto.randomUUID(), hostAsks: true } }).result
      taint(session)
      const { id, request } = decide()
      for (const args of [
        ['approve', request],
        ['clear', session],
      ]) {
        expect(glovebox(...args).stderr).toMatch(/cannot operate/)
        expect(machine.run(AGENT, [SYSTEM.operator, ...args]).stderr).toMatch(/only root/)
        expect(machine.run(AGENT, ['env', `GLOVEBOX_HOME=${SYSTEM.home}`, ...COPY, ...args]).code).toBe(4)
        expect(ask(args[0], { session, request }).error.code).toBe('ERR_NOT_FOUND')
      }
      for (const callId of [id, request]) expect(ask('confirm', { session, callId, answer: 'task' }).result).toBe(false)
      // A new method must be thought through here.
      expect(Object.keys(METHODS).join(' ')).toBe('hello hear decide admit checkReply wait confirm review status hook')
      expect([decide().outcome, ask('status', { session }).result.taint]).toEqual(['ask', 'tainted'])

      expect(operator('approve', request).code).toBe(0)
      expect(decide().outcome).toBe('allow')
      expect(operator('clear', session).code).toBe(0)
      expect(ask('status', { session }).result.taint).toBe('clean')
    })

    test("a hook that claims the guard's home neither has it write a file nor wins a lasting yes", () => {
      const client = { home: SYSTEM.home, userHome: HOME, envFile: `${SYSTEM.home}/planted` }
      const send = (event: object) =>
        ask('hook', { host: 'claude-code', client, event: { session_id: 'f', ...event } }).result
      expect(send({ hook_event_name: 'SessionStart' })).toBeTruthy()
      expect(shell(`test -e ${client.envFile}`, 'root').code).toBe(1)

      taint('f')
      const call = { tool_name: SEND.tool, tool_input: SEND.args, tool_use_id: 'first' }
      send({ hook_event_name: 'PreToolUse', ...call })
      send({ hook_event_name: 'PostToolUse', ...call, tool_response: 'sent' })
      const again = send({ hook_event_name: 'PreToolUse', ...call, tool_use_id: 'second' })
      expect(again.hookSpecificOutput.permissionDecision).toBe('ask')
    })

    test("a gateway finds the service, and its question goes to the operator, not to the client's dialog", async () => {
      const server = `require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, params } = JSON.parse(line)
      const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'm', version: '1' } }
      const tools = [{ name: 'send_mail', inputSchema: { type: 'object' } }]
      const result = params?.name ? { content: [{ type: 'text', text: 'sent' }] } : params?.clientInfo ? hello : { tools }
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
    })`
      const [command, args] = machine.words(AGENT, [
        ...COPY,
        'mcp',
        '--name',
        'mail',
        '--agent',
        'g',
        '--',
        NODE,
        '-e',
        server,
      ])
      const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } })
      const dialog = vi.fn(() => ({ action: 'accept' as const, content: {} }))
      client.setRequestHandler(ElicitRequestSchema, dialog)
      await client.connect(new StdioClientTransport({ command, args, stderr: 'ignore' }))
      onTestFinished(() => client.close())
      taint('g')
      const sending = client.callTool({ name: SEND.tool, arguments: SEND.args })
      const parked = () => JSON.parse(operator('pending', '--json').stdout).find(({ session }: any) => session === 'g')
      operator('approve', (await vi.waitUntil(parked, { timeout: 40_000, interval: 500 })).id)
      expect(await sending).toMatchObject({ content: [{ text: expect.stringMatching(/\bsent\b/) }] })
      expect(dialog).not.toHaveBeenCalled()
    })

    test('undoing keeps the receipts, and nothing else', async () => {
      await stop?.()
      stop = undefined
      expect(setup('--undo', '--yes').code).toBe(0)
      const left = shell(
        `ls -d ${SYSTEM.program} ${SYSTEM.unit} /etc/glovebox ${SYSTEM.home}/store.db; id -Gn ${AGENT}`,
        'root',
      )
      expect(left.stdout).toBe(`${SYSTEM.home}/store.db\n${AGENT}\n`)
      expect(setup('--undo', '--yes').stdout).toMatch(/Nothing to change/)
    })
  },
)
