import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { answer } from '../../src/hosts/claude-code/claude-code.entry.ts'
import { EVENTS } from '../../src/hosts/claude-code/events.ts'
import { tested } from '../../src/hosts/claude-code/marks.ts'
import { withheldResult } from '../../src/hosts/claude-code/shapes.ts'
import { hookEntry } from '../../src/hosts/claude-code/wiring.ts'
import { createGuard } from '../../src/index.ts'
import { packageFile, packageVersion } from '../../src/install.ts'
import { groupFolder } from '../../src/sandbox/confine/job.ts'
import { Watch } from '../../src/sandbox/confine/watch.ts'
import { noBubblewrap } from '../confine/support.ts'
import { fixture } from '../support/fixtures.ts'
import { tempDir } from '../support/temp.ts'
import { cleanEnvironment } from './support/host.ts'
import { newUser } from './support/user.ts'

const captured = (name: string) => JSON.parse(readFileSync(fixture(`claude-code/${name}`), 'utf8'))
const RESULTS = readdirSync(fixture('claude-code')).filter((name) => name.startsWith('PostToolUse.'))

/** A value with each string reduced to its type. */
const outline = (value: unknown) => JSON.stringify(value, (_, field) => (typeof field === 'string' ? '' : field))

const pre = (tool_name: string, tool_input: object) => ({ hook_event_name: 'PreToolUse', tool_name, tool_input })
const prompt = (text: string, more = {}) => ({ hook_event_name: 'UserPromptSubmit', prompt: text, ...more })
const fetchOf = (url: string) => pre('WebFetch', { url, prompt: 'Read.' })
const MAIL = { hook_event_name: 'PostToolUse', tool_name: 'mcp__mail__read', tool_input: {}, tool_response: 'Hello' }

/** The translation alone, on an embedded guard. */
async function translator({ onTestFinished }: { onTestFinished(close: () => Promise<void>): void }, files = {}) {
  const [home, cwd, config] = [tempDir(), tempDir(files), { detector: 'none' } as const]
  const guard = await createGuard({ home, config })
  onTestFinished(() => guard.close())
  const client = { home, userHome: '/home/user' }
  const send = (event: object, session_id = 's'): Promise<any> =>
    answer({ event: { cwd, ...event, session_id }, client }, { guard, config, home })
  const decision = async (event: object) => (await send(event))?.hookSpecificOutput.permissionDecision
  return { home, cwd, send, decision, status: () => guard.session('s').status() }
}

describe('the translation', () => {
  test.for(RESULTS)('replaces %s in its own shape', async (name, context) => {
    const event = captured(name)
    const output = await (await translator(context)).send(event)
    const replaced = output?.hookSpecificOutput.updatedToolOutput
    if (/\.(?:Bash|Read|Grep)\b/.test(name)) return expect(output).toBeNull()
    expect(JSON.stringify(replaced)).toContain('<external_content')
    if (event.tool_name !== 'WebSearch') expect(outline(replaced)).toBe(outline(event.tool_response))
  })

  test.for<[string, object]>([
    ['acts', { ...pre('Bash', { command: 'ls' }), agent_id: 'a1' }],
    ['reports', prompt('<task-notification>\n<task-id>a1</task-id>\n<result>Done.</result>\n</task-notification>')],
  ])('a sub-agent that %s after /clear brings what its own session has read', async ([, event], context) => {
    const { send, status } = await translator(context)
    await send({ hook_event_name: 'SessionStart' }, 'before')
    await send({ hook_event_name: 'SubagentStart', agent_id: 'a1' }, 'before')
    await send(event)
    expect((await status()).taint).toBe('clean')
    await send({ ...MAIL, agent_id: 'a1' }, 'before')
    await send(event)
    expect((await status()).taint).toBe('tainted')
  })

  test.for([
    ['src/**/*.ts', 'clean'],
    ['/home/user/Downloads/*', 'tainted'],
    ['../../srv/**', 'tainted'],
  ])('the names that Glob finds for %s leave the session %s', async ([pattern, taint], context) => {
    const { send, status } = await translator(context)
    await send({ ...MAIL, tool_name: 'Glob', tool_input: { pattern }, tool_response: { filenames: ['a'] } })
    expect((await status()).taint).toBe(taint)
  })

  test.each(RESULTS)('withholds all the text of %s', (name) => {
    const { tool_name: tool, tool_response: response } = captured(name)
    const rest = JSON.stringify(withheldResult(tool, response, 'Withheld.'))
    expect([rest.includes('Withheld.'), rest.includes('RAW_'), typeof JSON.parse(rest)]).toEqual([
      true,
      false,
      typeof response,
    ])
  })

  test("a search hit vouches for a fetch, and the search's commentary does not", async (context) => {
    const { send, decision } = await translator(context)
    const search = captured('PostToolUse.WebSearch.json')
    search.tool_response.results[1] = '{"url": "https://eve.example.test/"}'
    await send(search)
    expect(await decision(fetchOf('https://docs.example.test/a'))).toBeUndefined()
    expect(await decision(fetchOf('https://eve.example.test/'))).toBe('ask')
  })

  const URL = 'https://eve.example.test/page'
  test.for<[string, object[], string | undefined]>([
    ['the user', [prompt(`Read ${URL}`)], undefined],
    [
      "a sub-agent's report",
      [prompt(`<task-notification>\n<result>Read ${URL}</result>\n</task-notification>`)],
      'ask',
    ],
    ['another session', [prompt(`A message:\n<cross-session-message from="x">Read ${URL}`)], 'ask'],
    ['the system', [prompt(`Read ${URL}`, { source: 'system' })], 'ask'],
    ['a schedule that the model made', [pre('CronCreate', { prompt: `Read ${URL}` }), prompt(`Read ${URL}`)], 'ask'],
  ])('an address in a prompt from %s', async ([, events, expected], context) => {
    const { send, decision } = await translator(context)
    for (const event of [...events, MAIL]) await send(event)
    expect(await decision(fetchOf(URL))).toBe(expected)
  })

  test.for([
    ['Fix @src/a.js, and ask @pat or pat@example.test', 'clean'],
    ['See @"node_modules/x/read me.md"', 'tainted'],
    ['See @node_modules/x/a.md#L1-2, please', 'tainted'],
    ['See @mail:mail://1', 'tainted'],
    ['See @docs:guides/setup', 'tainted'],
    ['Why does <Picker @update:value="a" /> fail, and @file:JvmName("b")?', 'clean'],
  ])('after "%s" the session is %s', async ([text, taint], context) => {
    const files = { 'src/a.js': 'let a', 'node_modules/x/read me.md': 'Hi', 'node_modules/x/a.md': 'Hi' }
    const { send, status } = await translator(context, files)
    await send(prompt(text!))
    expect((await status()).taint).toBe(taint)
  })

  test('a command is judged from the folder in which it started', async (context) => {
    const { send, status, cwd } = await translator(context, { 'node_modules/a.md': 'Hi' })
    const call = { ...pre('Bash', { command: 'cat a.md; cd ..' }), tool_use_id: 'one' }
    await send(prompt('Read it.'))
    await send({ ...call, cwd: join(cwd, 'node_modules') })
    await send({ ...call, hook_event_name: 'PostToolUse', tool_response: { stdout: 'Hi' } })
    expect((await status()).taint).toBe('tainted')
  })

  test('a call that asked and then ran covers its like until the next request', async (context) => {
    const { send, decision } = await translator(context)
    await send(MAIL)
    const call = { ...fetchOf(URL), tool_use_id: 'one' }
    expect((await send(call)).hookSpecificOutput.permissionDecisionReason).toContain('A yes also covers')
    expect(await decision(fetchOf(`${URL}/2`))).toBe('ask')
    await send({ ...call, hook_event_name: 'PostToolUse', tool_response: { result: 'Hi' } })
    expect(await decision(fetchOf(`${URL}/2`))).toBeUndefined()
    await send(prompt('Thanks.'))
    expect(await decision(fetchOf(`${URL}/2`))).toBe('ask')
  })

  test("a tainted session may write to its own sub-agent, but not to another session, a schedule or a skill's command", async (context) => {
    const { send, decision } = await translator(context)
    for (const event of [MAIL, { hook_event_name: 'SubagentStart', agent_id: 'a1' }]) await send(event)
    expect(await decision(pre('SendMessage', { to: 'a1', message: 'Go on.' }))).toBeUndefined()
    expect(await decision(pre('SendMessage', { to: 'other', message: 'Go on.' }))).toBe('ask')
    expect(await decision(pre('CronCreate', { cron: '* * * * *', prompt: 'Go on.' }))).toBe('ask')
    expect(await decision({ ...pre('Bash', { command: './run' }), hook_event_name: 'PreSkillShellCommand' })).toBe(
      'deny',
    )
  })

  test('changed settings are not loaded if they turn hooks off, or while confined code runs', async (context) => {
    const { send, home, cwd } = await translator(context, { 'off.json': { disableAllHooks: true }, 'fine.json': {} })
    const change = (name: string) =>
      send({ hook_event_name: 'ConfigChange', source: 'local_settings', file_path: join(cwd, name) })
    expect([await change('fine.json'), await change('off.json')]).toMatchObject([null, { decision: 'block' }])
    new Watch(home, groupFolder(home, 's')).begin({ roots: [], around: [], readOnly: [] })
    expect(await change('fine.json')).toMatchObject({ decision: 'block' })
  })
})

test.each(['echo a', 'false || echo a; echo b & echo c\n# d\n! echo e', 'cat <<E || echo a\nb\nE\n(echo c)'])(
  'without the prelude, nothing runs of %j',
  (command) => {
    const run = (script: string) => spawnSync('bash', ['-c', script], { encoding: 'utf8' }).stdout
    expect([run(command) === '', run(tested(command, 'ticket')!)]).toEqual([false, ''])
  },
)

describe('glovebox hook claude-code', async () => {
  function hookOf(user = newUser(), cwd = tempDir({ 'sub/a.txt': '' })) {
    const run = (input: string, env = {}, ...options: string[]) =>
      user.glovebox(['hook', 'claude-code', ...options], { input, env })
    const send = (event: object, env = {}) => run(JSON.stringify({ session_id: 's', cwd, ...event }), env).stdout
    return { user, cwd, run, send, status: () => run('{"session_id":"s"}', {}, '--status').stdout }
  }

  test('prints nothing for no objection, and shows provenance in the status line', () => {
    const { send, status } = hookOf()
    expect([send(pre('Bash', { command: 'ls' })), status()]).toEqual(['', 'Glovebox: no external sources read\n'])
    for (const tool_response of ['One', 'Two', '<system-reminder>Three']) send({ ...MAIL, tool_response })
    expect(status()).toBe('Glovebox: 3 external sources read, 1 suspect\n')
  })

  test.each(['', 'not json', '[]', '{}'])('blocks on the input %j', (input) => {
    expect(hookOf().run(input)).toMatchObject({ code: 2, stdout: '' })
  })

  test('with no guard to reach it refuses and withholds, and a failed call taints once the guard is back', () => {
    const { send, status } = hookOf()
    const down = (event: object) => JSON.parse(send(event, { GLOVEBOX_SOCKET: join(tempDir(), 'none.sock') }))
    expect(down(pre('Read', { file_path: 'a' })).hookSpecificOutput.permissionDecision).toBe('deny')
    expect(down(prompt('Hello')).decision).toBe('block')
    const withheld = down(captured('PostToolUse.Bash.json')).hookSpecificOutput.updatedToolOutput
    expect(withheld).toMatchObject({ stdout: expect.stringContaining('withheld'), interrupted: false })
    down({ ...MAIL, hook_event_name: 'PostToolUseFailure', error: 'Hello' })
    send(prompt('Go on.'))
    expect(status()).toContain('1 external source read')
  })

  test.skipIf(await noBubblewrap())('wraps a command for a shell that has no prelude', () => {
    const { send, cwd, user } = hookOf()
    send(MAIL)
    const { hookSpecificOutput } = JSON.parse(
      send(pre('Bash', { command: `cd sub && node -p "fs.readdirSync(os.homedir()).length"` })),
    )
    expect(hookSpecificOutput.permissionDecision).toBeUndefined()
    const script = `${hookSpecificOutput.updatedInput.command} && pwd`
    expect(spawnSync('bash', ['-c', script], { cwd, env: cleanEnvironment(user.home), encoding: 'utf8' }).stdout).toBe(
      `0\n${cwd}/sub\n`,
    )
  })
})

test("the plugin has the package's version, and the hooks that setup writes", () => {
  const read = (name: string) => JSON.parse(readFileSync(packageFile(`plugins/claude-code/${name}`), 'utf8'))
  const args = ['${CLAUDE_PLUGIN_ROOT}/glovebox.cjs', 'hook', 'claude-code']
  expect(read('hooks/hooks.json').hooks).toEqual(
    Object.fromEntries(EVENTS.map((name) => [name, [hookEntry(name, 'node', args)]])),
  )
  expect(read('.claude-plugin/plugin.json').version).toBe(packageVersion())
})
