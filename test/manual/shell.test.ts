// Runs each page's shell blocks, in order, on a fresh machine.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { noBubblewrap } from '../confine/support.ts'
import { missing, onPath } from '../support/needs.ts'
import { blocksIn, commandsOf, filledIn } from './pages.ts'
import { exampleSite, type Files, freePort, newReader } from './reader.ts'

/** Their scripts, files and flags are still checked, by the other tests in this folder. */
const NOT_RUN: [command: RegExp, reason: string][] = [
  [/^npm (ci|install) ?/, 'It needs the registry. .ci/check-install.sh installs the packed package'],
  [/^(npm test|npm run (lint|build)|npx vitest|\w+=\S+ .*npx vitest|\.ci\/run)/, 'It is this suite, or what runs it'],
  [/^(npm run bench|npx tsx bench\/|training\/run)/, 'It takes minutes, or data that is not in the repository'],
  [/^(claude|openclaw|hermes) /, "It is the host's own command. test/claude-code and test/assistants run the hosts"],
  [/^type glovebox-confine-/, 'It shows what Claude Code runs, and is not for typing'],
  [/^sudo /, 'It needs root and systemd. test/setup/system.test.ts runs it in a namespace'],
  [/^glovebox store move /, 'It needs PostgreSQL. test/server/fleet.test.ts runs it'],
  [/^docker /, 'It needs a Docker engine'],
]

/** What a page takes its reader to have, and to put in the place of its placeholders, ports and addresses. */
interface Scene {
  files?: Files
  links?: Record<string, string>
  before?: string
  values?: Record<string, string>
  isSkipped?: boolean
  prints?: RegExp
}

const site = await exampleSite()
const [apiPort, mcpPort, database, devServer] = await Promise.all([freePort(), freePort(), freePort(), freePort()])
const SERVER = resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
const OPENCLAW = { '.openclaw/openclaw.json': { commands: { ownerAllowFrom: ['telegram:1001'] } } }

/** A command that keeps running goes to the background, as to another terminal, once it has said that it is up. */
const inBackground = (command: string) =>
  `: >up; ${command} >up 2>&1 & until grep -qE 'https?://' up; do kill -0 $! || { cat up; false; }; sleep 0.1; done`

const SCENES: Record<string, Scene> = {
  'README.md': { links: { 'package.json': 'package.json', dist: 'dist' }, prints: /Sign in to the inbox/ },
  'docs/assistants.md': { files: { ...OPENCLAW, 'notes/a.md': '', 'drafts/a.md': '' }, prints: /archive_mail/ },
  'docs/confine.md': {
    files: Object.fromEntries(
      ['project', 'shop'].map((name) => [`${name}/package.json`, { scripts: { test: 'echo Passed', dev: 'true' } }]),
    ),
    values: { 5432: database, 3000: devServer },
    isSkipped: await noBubblewrap(),
    prints: /^Passed$/m,
  },
  'docs/fetch.md': {
    files: { '.glovebox/config.json': { fetch: { allowPrivate: [site] } } },
    values: { 'https://example.com': `http://${site}` },
    prints: /Open daily/,
  },
  'docs/fleet.md': {
    values: { 7340: apiPort },
    isSkipped: missing(onPath('curl') && onPath('openssl'), 'curl and openssl', 'apt install curl openssl'),
    prints: /"outcome":"allow"/,
  },
  'docs/hermes.md': {
    files: { '.hermes/config.yaml': 'model: {}\n', '.hermes/.env': 'TELEGRAM_ALLOWED_USERS=1001\n' },
  },
  'docs/labels.md': {
    before: inBackground(`glovebox mcp --listen ${mcpPort} -- node ${SERVER} .`),
    values: {
      'npx -y some-mcp-server': `node ${SERVER} .`,
      'https://crm.example.com': `http://127.0.0.1:${mcpPort}`,
    },
    prints: /read_text_file/,
  },
  'docs/mcp-clients.md': {
    files: { '.cursor/mcp.json': { mcpServers: { files: { command: 'node', args: [SERVER, '.'] } } } },
  },
  'docs/openclaw.md': { files: OPENCLAW },
  'docs/receipts.md': {
    files: { 'project/content': '' },
    before: 'glovebox grants add send_mail pat@example.com',
    values: { KEY: '$(glovebox audit key)', HEAD: '$(glovebox audit head)', 'salt 42': 'salt 1' },
  },
  'docs/sandbox.md': {
    files: {
      'project/docs/sandbox.md': '',
      'project/src/app.ts': 'console.log(42 as number)',
      'project/wc.wasm': readFileSync('dist/echo.wasm'),
      'reference/a.md': '',
    },
    links: { 'node_modules/@esbuild/wasi-preview1/esbuild.wasm': 'esbuild.wasm' },
    before: 'glovebox token issue --out agent.json --tool wc,read --read docs',
    // A busy machine takes longer than the default to compile esbuild.
    values: { '/srv/reports': '$PWD/docs', 'run esbuild.wasm': 'run esbuild.wasm --time-ms 100000' },
  },
  'docs/scanning.md': {
    files: { 'project/page.html': '<p>Open daily.</p>', 'project/notes': '# Notes', 'project/inbox/a.txt': 'Hello.' },
    prints: /"file":/,
  },
  'docs/server.md': { values: { '[--port N]': '--port 0' }, prints: /Sign in to the inbox/ },
  'docs/system.md': { before: 'glovebox setup claude-code --yes' },
  'docs/tokens.md': {
    files: { 'notes/2026/a.md': '', 'inbox/a.md': '', 'drafts/a.md': '' },
    values: { 'SERVER…': `node ${SERVER} .` },
  },
}

const commands = blocksIn('sh').flatMap((block) => commandsOf(block).map((command) => ({ ...block, command })))
const runnable = commands.filter(({ command }) => !NOT_RUN.some(([pattern]) => pattern.test(command)))
const pages = [...new Set(runnable.map(({ page }) => page))]

function asTyped(command: string): string {
  if (/^(glovebox serve|npm start)/.test(command)) return `${inBackground(command)}; cat up`
  return command.startsWith('glovebox setup') ? `${command} <<<y` : command
}

for (const page of pages) {
  const { files, links = {}, before = '', values, isSkipped, prints = /\S/ } = SCENES[page] ?? {}

  test.skipIf(isSkipped)(`the commands in ${page} work`, async () => {
    const reader = newReader(files)
    for (const [from, to] of Object.entries(links)) reader.link(from, to)
    const script = runnable.filter((it) => it.page === page).map(({ command }) => asTyped(command))
    try {
      expect(await reader.run(`${before}\n${filledIn(script.join('\n'), values)}`)).toMatch(prints)
    } finally {
      await reader.run('[ ! -e ~/.glovebox/server.json ] || glovebox stop')
    }
  })
}

test('no exception or scene has outlived its example', () => {
  expect(NOT_RUN.filter(([pattern]) => !commands.some(({ command }) => pattern.test(command)))).toEqual([])
  expect(pages).toEqual(expect.arrayContaining(Object.keys(SCENES)))
})
