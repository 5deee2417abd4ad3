import { once } from 'node:events'
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { parse } from 'jsonc-parser'
import { describe, expect, onTestFinished, test } from 'vitest'
import { agentFor } from '../../src/hosts/mcp-clients/clients.ts'
import { entriesIn, gatewayWords } from '../../src/hosts/mcp-clients/entry.ts'
import { plainObstacle } from '../../src/hosts/mcp-clients/obstacles.ts'
import { foldersOf } from '../../src/hosts/mcp-clients/workspace.ts'
import { isWrapped, unwrap, wrap } from '../../src/hosts/mcp-clients/wrap.ts'
import { packageFile } from '../../src/install.ts'
import { guarded, newUser, type User } from '../claude-code/support/user.ts'
import { BIN, glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

const CURSOR = '.cursor/mcp.json'
const FILESYSTEM = packageFile('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')

/** A client's variable, as it stands in a config. */
const $ = (name: string) => `\${${name}}`
const entryOf = (fields: Record<string, unknown>) => ({ name: 'it', path: [], fields })
const files = (...folders: string[]) => ({ command: 'node', args: [FILESYSTEM, ...folders] })
const read = (user: User, name = CURSOR) => readFileSync(join(user.home, name), 'utf8')
const configOf = (user: User) => JSON.parse(read(user, '.glovebox/config.json'))
const setup = (user: User, name = CURSOR, ...more: string[]) => user.glovebox(['setup', 'mcp', name, '--yes', ...more])

function edit(user: User, change: (servers: any) => void) {
  const config = JSON.parse(read(user))
  change(config.mcpServers)
  writeFileSync(join(user.home, CURSOR), JSON.stringify(config, null, 2))
}

async function listening(handle: RequestListener) {
  const server = createServer(handle).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** Starts an entry with nothing but its own `env`: not even the few variables that the SDK would pass on. */
async function connect({ command, args, env }: any) {
  const nothing = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]))
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(
    new StdioClientTransport({ command, args, env: { ...nothing, ...env }, cwd: '/', stderr: 'ignore' }),
  )
  onTestFinished(() => client.close())
  return client
}

describe('wrapping', () => {
  const STYLES = {
    'one line': '{"mcpServers":{"a":{"command":"x","args":["1"],"env":{"K":"v"}},"b":{"command":"y"}}}',
    'tabs and CRLF':
      '{\r\n\t"mcpServers": {\r\n\t\t"a": {\r\n\t\t\t"command": "x",\r\n\t\t\t"args": [\r\n\t\t\t\t"1",\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}',
    "VS Code's, with comments": `{
    "inputs": [{ "id": "key", "type": "promptString" }],
    "servers": {
        // mine
        "a": { "type": "stdio", "command": "x", "args": [/* why */ "${$('workspaceFolder')}"], "cwd": "/w", "envFile": ".env" },
        "b": {
            "type": "http",
            "url": "https://b.test/mcp", // live
            "headers": {
                // rotates
                "Authorization": "Bearer ${$('input:key')}"
            }
        }
    }
}\n`,
    'nested tables':
      '{"mcp":{"servers":{"a":{"url":"https://a.test","type":"streamable-http"}}},"projects":{"/p":{"mcpServers":{"glovebox":{"command":"x"}}}}}',
  }
  const wrapAll = (text: string) =>
    entriesIn(text)!.reduce((rest, entry) => wrap(rest, entry, { name: entry.name, agent: 'a', home: '/h' }), text)
  const unwrapAll = (text: string) => entriesIn(text)!.reduce(unwrap, text)

  test.each(Object.entries(STYLES))('keeps the rest of a file with %s, and is undone to the byte', (_, before) => {
    const after = wrapAll(before)
    expect(entriesIn(after)!.map(isWrapped)).toEqual(entriesIn(before)!.map(() => true))
    expect(after.match(/\/[/*] \w+/g)).toEqual(before.match(/\/[/*] \w+/g))
    if (before.includes('\r')) expect(after).not.toMatch(/[^\r]\n/)
    expect(wrapAll(after)).toBe(after)
    expect(unwrapAll(after)).toBe(before)
  })

  test('a URL server that has an env of its own keeps it', () => {
    const before = { servers: { a: { url: 'https://a.test', headers: { 'X-Key': 'k' }, env: { MINE: '1' } } } }
    expect(parse(unwrapAll(wrapAll(JSON.stringify(before))))).toEqual(before)
  })

  test.each([
    [{ type: 'sse', url: 'https://a.test' }, /Streamable/],
    [{ url: 'https://a.test/sse' }, /Streamable/],
    [{ url: 'https://a.test', oauth: { clientId: 'x' } }, /signs in/],
    [{ url: 'unix:///tmp/a.sock' }, /neither/],
    [{ url: 'https://a b' }, /not valid/],
    [{ command: 'npx -y server' }, /holds arguments/],
    [{ command: 'x', sandboxEnabled: true }, /sandbox/],
    [{ command: 'x', args: 'y' }, /list/],
    [{ serverUrl: 'https://a.test' }, /either/],
    [{ command: '/Applications/My App/server' }, /^none$/],
    [{ url: $('env:URL') }, /^none$/],
  ])('what stands in the way of %j: %s', (fields, why) => {
    expect(plainObstacle(entryOf(fields)) ?? 'none').toMatch(why)
  })

  test.each([
    [['glovebox', 'mcp', '--', 'x'], true],
    [['npx', '-y', 'glovebox@0.1.0', 'mcp'], true],
    [['server', '/srv/glovebox', 'mcp'], false],
  ])('%j is a gateway: %s', ([command, ...args], is) => {
    expect(gatewayWords(entryOf({ command, args })) !== undefined).toBe(is)
  })

  test.each([
    ['/u/Library/Application Support/Claude/claude_desktop_config.json', 'claude-desktop'],
    ['/u/.cursor/mcp.json', 'cursor'],
    ['/p/.cursor/mcp.json', 'cursor'],
    ['/p/.vscode/mcp.json', 'vscode'],
    ['/u/.config/Code/User/profiles/1/mcp.json', 'vscode'],
    ['/u/.copilot/mcp-config.json', 'vscode'],
    ['/p/.mcp.json', 'claude-code'],
    ['/u/other.json', 'default'],
  ])('the agent of %s is %s', (file, agent) => expect(agentFor(file)).toBe(agent))

  test('the workspace is never the home, the root, or a folder that only the client knows', () => {
    const where = { home: '/h', homeIsSet: true, userHome: '/u/me', cwd: '/w', env: {} }
    const folders = [
      '/',
      '/u',
      '~',
      '~/a/..',
      '~/notes',
      $('workspaceFolder'),
      'docs',
      `/x/${$('input:dir')}`,
      $('env:DIR'),
    ]
    const args = ['-y', '@modelcontextprotocol/server-filesystem', ...folders]
    const found = (command: string) => foldersOf(entryOf({ command, args }), '/p/.vscode/mcp.json', where)
    expect(found('npx')).toEqual(['/u/me/notes', '/p', '/p/docs'])
    expect(found('docker')).toEqual([])
  })
})

describe('setup mcp', () => {
  test('the command works in an empty environment, and the file is out of reach', async () => {
    const work = tempDir({ 'a.txt': 'hello' })
    const user = newUser()
    const file = join(work, 'claude_desktop_config.json')
    writeFileSync(file, JSON.stringify({ mcpServers: { filesystem: files(work) } }))
    expect(setup(user, file).code).toBe(0)
    expect(configOf(user)).toMatchObject({ protect: [file], workspace: [work] })

    const wired = readFileSync(file, 'utf8')
    const client = await connect(JSON.parse(wired).mcpServers.filesystem)
    const write = (path: string) => client.callTool({ name: 'write_file', arguments: { path, content: '{}' } })
    expect((await write(join(work, 'a.txt'))).isError).toBeFalsy()
    expect(JSON.stringify(await write(file))).toMatch(/touches the guard/)
    expect(readFileSync(file, 'utf8')).toBe(wired)
    expect(user.glovebox(['sessions']).stdout).toMatch(/claude-desktop/)
  })

  test('a well-known server gets its labels, whatever the entry calls it', async () => {
    const work = tempDir({ 'a.txt': 'hello' })
    const user = newUser({ [CURSOR]: { mcpServers: { notes: files(work) } } })
    setup(user)
    const client = await connect(JSON.parse(read(user)).mcpServers.notes)
    const { content } = await client.callTool({ name: 'read_text_file', arguments: { path: join(work, 'a.txt') } })
    expect(content).toEqual([{ type: 'text', text: 'hello' }])
  })

  test.each([
    ['a second entry is the same server', CURSOR, { more: files('/b') }, {}],
    ['the config labels it', CURSOR, {}, { servers: { notes: { tools: {} } } }],
    ["Claude Code's hook sees it", '.claude.json', {}, {}],
  ])("it keeps the entry's name if %s", (_why, file, others, config) => {
    const user = newUser({ [file]: { mcpServers: { notes: files('/a'), ...others } } }, config)
    setup(user, file)
    expect(JSON.parse(read(user, file)).mcpServers.notes.args.slice(2, 4)).toEqual(['--name', 'notes'])
  })

  test('a URL server gets its secrets, and no command line shows them', async () => {
    const seen = new Set<string>()
    const origin = await listening(async (request, response) => {
      seen.add(`${request.url} ${request.headers.authorization}`)
      const server = new McpServer({ name: 'remote', version: '1' })
      server.registerTool('clock', {}, () => ({ content: [] }))
      const transport = new StreamableHTTPServerTransport({})
      await server.connect(transport as never)
      await transport.handleRequest(request, response)
    })
    const remote = { url: `${origin}/s3cret/mcp`, headers: { Authorization: 'Bearer s3cret' } }
    const user = newUser({ [CURSOR]: { mcpServers: { remote } } })
    setup(user)
    const entry = JSON.parse(read(user)).mcpServers.remote
    expect(entry.args.join()).not.toMatch(/s3cret/)
    expect((await (await connect(entry)).listTools()).tools).toMatchObject([{ name: 'clock' }])
    expect([...seen]).toEqual(['/s3cret/mcp Bearer s3cret'])
  })

  test('a server that would break is left as it is, and reported', async () => {
    const origin = await listening(async (request, response) => {
      const server = new McpServer({ name: 'remote', version: '1' })
      if (request.url === '/moved') return response.writeHead(307, { location: '/401' }).end()
      // The old transport's URL takes a GET only, and a framework answers a POST with 404.
      if (request.url === '/old' && request.method === 'GET')
        return server.connect(new SSEServerTransport('/m', response))
      return response.writeHead(Number(request.url?.slice(1)) || 404).end()
    })
    const at = (path: string) => ({ type: 'http', url: origin + path })
    const left = { oauth: at('/401'), moved: at('/moved'), old: at('/old') }
    const { home } = newUser({ [CURSOR]: { mcpServers: { ...left, down: at('/503'), gone: at('/404') } } })
    const file = join(home, CURSOR)
    const { stdout, code } = await glovebox(['setup', 'mcp', file, '-y'], { home: tempDir(), env: { HOME: home } })
    expect(code).toBe(1)
    expect(stdout).toMatch(/"oauth" cannot.*signs in[\s\S]*"moved" cannot.*signs in[\s\S]*"old" cannot.*Streamable/)
    const wrapped = { command: process.execPath }
    expect(JSON.parse(readFileSync(file, 'utf8')).mcpServers).toMatchObject({ ...left, down: wrapped, gone: wrapped })
  })

  test('takes null for a field that is left out', () => {
    const url = `\${env:URL}`
    const local = { command: 'x', args: null, env: null, url: null }
    const user = newUser({ [CURSOR]: { mcpServers: { local, far: { command: null, env: null, url } } } })
    expect(setup(user).code).toBe(0)
    expect(JSON.parse(read(user)).mcpServers).toMatchObject({
      local: { command: process.execPath, args: expect.arrayContaining(['--', 'x']) },
      far: { command: process.execPath, env: { GLOVEBOX_MCP_URL: url } },
    })
  })

  test('keeps a link, its mode and a BOM; changes nothing twice; and gives back the bytes', () => {
    const before = '\ufeff{\r\n  "mcpServers": { "a": { "command": "x", "args": [], "env": {} } }\r\n}'
    const user = newUser({ 'dotfiles/real.json': before })
    const [link, real] = [join(user.home, 'link.json'), join(user.home, 'dotfiles/real.json')]
    symlinkSync(real, link)
    chmodSync(real, 0o640)
    setup(user, link, '--dry-run')
    expect([read(user, 'link.json'), configOf(user)]).toEqual([before, { detector: 'none' }])
    setup(user, link)
    expect(read(user, 'link.json')).toMatch(/^\ufeff.*"--name"/s)
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640])
    expect(configOf(user).protect).toEqual([link, real])
    expect(setup(user, link).stdout).toMatch(/Nothing to change/)
    setup(user, link, '--undo')
    expect([read(user, 'link.json'), configOf(user)]).toEqual([before, { detector: 'none' }])
  })

  test("wraps what was added since; undoing keeps the user's edits and what another client needs", () => {
    const both = { mcpServers: { fs: files('/srv/mine', '/srv/both') } }
    const user = newUser({ [CURSOR]: both, 'other.json': both }, { workspace: ['/srv/mine'] })
    setup(user)
    setup(user, 'other.json')
    edit(user, (servers) => {
      servers.fs.args.push('/srv/later')
      servers.added = { command: 'x', env: { A: '1' } }
    })
    setup(user)
    expect(entriesIn(read(user))!.map(isWrapped)).toEqual([true, true])
    expect(configOf(user).workspace).toEqual(['/srv/mine', '/srv/both', '/srv/later'])
    setup(user, CURSOR, '--undo')
    const fs = files('/srv/mine', '/srv/both', '/srv/later')
    expect(JSON.parse(read(user)).mcpServers).toEqual({ fs, added: { command: 'x', env: { A: '1' } } })
    expect(configOf(user).workspace).toEqual(['/srv/mine', '/srv/both'])
    setup(user, 'other.json', '--undo')
    expect(configOf(user)).toEqual({ detector: 'none', workspace: ['/srv/mine'] })
  })

  test.each([
    ['{"mcpServers": {', /not valid JSON/],
    ['{"name": "x"}', /neither/],
    ['{"servers":{"a":{"command":"x"},"a":{"command":"y"}}}', /given twice/],
  ])('refuses %s, and changes nothing', (text, why) => {
    const user = newUser({ [CURSOR]: text })
    expect(setup(user)).toMatchObject({ code: 4, stderr: expect.stringMatching(why) })
    expect([read(user), configOf(user)]).toEqual([text, { detector: 'none' }])
  })
})

describe('doctor', () => {
  function failures(user: User, options = {}) {
    chmodSync(user.guardHome, 0o700)
    const findings = JSON.parse(user.glovebox(['doctor', '--json'], options).stdout)
    return findings.flatMap(({ status, check, message }: any) => (status === 'fail' ? `${check} ${message}` : []))
  }

  test('names a server that bypasses the guard, and one that no longer starts', () => {
    const user = newUser({ [CURSOR]: { mcpServers: { notes: files(tempDir()) } } })
    expect(failures(user)).toEqual([expect.stringMatching(/^mcp.bypass "notes"/)])
    setup(user)
    expect(failures(user)).toEqual([])
    edit(user, ({ notes }) => notes.args.splice(0, 1, '/moved/glovebox.cjs'))
    expect(failures(user)).toEqual([expect.stringMatching(/^mcp.start "notes".*is gone/)])
    setup(user)
    edit(user, ({ notes }) => notes.args.splice(7, 1, 'no-such-program'))
    expect(failures(user)).toEqual([expect.stringMatching(/^mcp.start "notes".*no such program/)])
  })

  test("Claude Code's servers are guarded by its hook", () => {
    const user = newUser({ '.claude.json': { projects: { '/p': { mcpServers: { mail: { command: 'x' } } } } } })
    expect(failures(user)).toEqual([expect.stringMatching(/^mcp.bypass "mail"/)])
    expect(failures(guarded(user))).toEqual([])
  })

  test("VS Code reads a project's .mcp.json too, so that needs its session, and Claude Code's hook is not enough", () => {
    const servers = { mail: { command: 'x' } }
    const cwd = tempDir({ '.vscode/mcp.json': { servers }, '.mcp.json': { mcpServers: servers } })
    const [own, shared] = [join(cwd, '.vscode/mcp.json'), join(cwd, '.mcp.json')]
    const user = guarded(newUser())
    for (const file of [shared, own]) setup(user, file)
    expect(failures(user, { cwd })).toEqual([expect.stringMatching(/^mcp.session .*\/\.mcp\.json/)])
    setup(user, shared, '--undo')
    expect(failures(user, { cwd })).toEqual([expect.stringMatching(/^mcp.bypass .*\/\.mcp\.json/)])
    setup(user, shared)
    expect(failures(user, { cwd })).toEqual([])
  })

  test("never runs a project's commands, and objects to two sessions in one client", () => {
    const entry = (agent: string) => ({
      command: process.execPath,
      args: [BIN, 'mcp', '--agent', agent, '--', 'false'],
    })
    const cwd = tempDir({ '.vscode/mcp.json': { servers: { a: entry('one'), b: entry('two') } } })
    expect(failures(newUser(), { cwd })).toEqual([expect.stringMatching(/^mcp.session/)])
  })
})
