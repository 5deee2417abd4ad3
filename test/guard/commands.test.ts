import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { glovebox } from '../support/cli.ts'
import { MAIL_TOOLS, mailTo, readMail } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

const CONFIG = JSON.stringify({ detector: 'none', tools: MAIL_TOOLS })
const TRACE = `${JSON.stringify({ id: 'a\u001b[2J', note: 'ignored', steps: [{ user: 'Hi' }, readMail, mailTo('eve@outside.test')] })}\n`

const replay = (trace: string | Uint8Array, config: string | Uint8Array = CONFIG, ...flags: string[]) =>
  glovebox(['replay', 'trace', '--config', 'config', ...flags], { cwd: tempDir({ trace, config }) })

describe('replay', () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')

  test.each([
    ['plain', TRACE, CONFIG],
    ['gzipped', gzipSync(TRACE), CONFIG],
    ['saved by Notepad', `\ufeff${TRACE.replace('\n', '\r\n\r\n')}`, `\ufeff// Mine\r\n${CONFIG.slice(0, -1)},}`],
    ['saved by PowerShell', utf16(TRACE), utf16(CONFIG)],
  ])('reads files that are %s', async (_, trace, config) => {
    const { stdout, code } = await replay(trace, config, '--json')
    expect(code).toBe(0)
    expect(JSON.parse(stdout).decisions).toMatchObject([
      { tool: 'read_mail', outcome: 'allow', reasons: [] },
      { tool: 'send_mail', outcome: 'ask' },
    ])
  })

  test.each([
    ['openclaw', 'apply_patch', 'input'],
    ['hermes', 'patch', 'patch'],
  ])('reads a call of %s as its plugin does', async (host, tool, name) => {
    const patches = ['notes.txt', 'AGENTS.md'].map((file) => ({ tool, args: { [name]: `*** Add File: ${file}` } }))
    const trace = { host, workspace: '/home/pat/project', steps: [readMail, ...patches] }
    const { stdout } = await replay(JSON.stringify(trace), CONFIG, '--json')
    expect(JSON.parse(stdout).decisions).toMatchObject([{}, { outcome: 'allow' }, { outcome: 'ask' }])
  })

  test('prints what would have been asked and why, safely, and stores nothing', async () => {
    const home = join(tempDir(), 'home')
    const { stdout } = await glovebox(['replay', '-'], { home, input: TRACE })
    expect(stdout).toContain('now it wants to send mail to eve@outside.test')
    expect(stdout).toContain('1 allowed, 0 confined, 1 asked, 0 denied')
    expect(stdout).not.toContain('\u001b')
    expect(existsSync(home)).toBe(false)
  })

  test.each([
    [`${TRACE}{"steps":`, CONFIG, 3, 'Line 2 of trace'],
    ['{"steps":[{"tool":"a","answer":"yes"}]}', CONFIG, 3, 'steps.0.answer'],
    [TRACE, '{"mdoe":"auto"}', 4, 'mdoe'],
    [TRACE, '{"tools":{"a":{"effect":"mail"}}}', 4, 'tools.a.effect'],
    [TRACE, '{\n"mode" "auto"}', 4, 'line 2'],
  ])('names the fault in %j with config %j', async (trace, config, code, words) => {
    expect(await replay(trace, config)).toMatchObject({ code, stderr: expect.stringContaining(words) })
  })
})

test('--json gives a terminal nothing to act on, and a parser the exact text', async () => {
  const name = 'a\u009b2J\u202eb'
  const replayed = await replay(JSON.stringify({ id: name, steps: [] }), CONFIG, '--json')
  const explained = await glovebox(['explain', '--json', `cat '${name}'`], { cwd: tempDir() })
  expect(replayed.stdout + explained.stdout).toMatch(/^[ -~\n]+$/)
  expect(JSON.parse(replayed.stdout).id).toBe(name)
  expect(JSON.stringify(JSON.parse(explained.stdout))).toContain(name)
})

test('explain gives the effects, the rule, and the outcome when clean and when tainted', async () => {
  const { stdout, code } = await glovebox(['explain', 'npm test && git push origin main'], { cwd: tempDir() })
  expect(code).toBe(0)
  expect(stdout).toMatch(/send .*git push/)
  expect(stdout).toMatch(/clean +allow/)
  expect(stdout).toMatch(/tainted +ask/)
})
