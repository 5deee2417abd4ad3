import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { describe, expect, test } from 'vitest'
import { TEST_RULE } from '../../src/hosts/claude-code/marks.ts'
import { wiringsOf } from '../../src/hosts/claude-code/wiring.ts'
import { packageFile } from '../../src/install.ts'
import { guarded, newUser, type User } from '../claude-code/support/user.ts'
import { tempDir } from '../support/temp.ts'

const SETTINGS = '.claude/settings.json'
const THEIRS = '{"type":"command","command":"./mine.sh"}'

const STYLES = {
  tabs: `{\n\t"model":   "opus",\n\t"env": {"A": "1"}\n}\n`,
  'CRLF and comments': `{\r\n    // mine\r\n    "model": "opus" // why\r\n}`,
  'one line': '{"model":"opus"}',
  'a trailing comma': '{\n  "model": "opus",\n}\n',
  'hooks and a status line of their own': `{\n  "model": "opus",\n  "hooks": { "PreToolUse": [{"hooks":[${THEIRS}]}] },\n  "statusLine": ${THEIRS}\n}\n`,
}

const setup = (user: User, ...options: string[]) => user.glovebox(['setup', 'claude-code', ...options])
const read = (user: User, name = SETTINGS) => readFileSync(join(user.home, name), 'utf8')
const filesOf = (user: User) => readdirSync(user.home, { recursive: true }).sort()

describe('setup', () => {
  test.each(Object.entries(STYLES))('only adds to settings with %s, and takes out just that', (_, before) => {
    const { wire, unwire } = wiringsOf({ home: '/h', homeIsSet: true, userHome: '/u', cwd: '/w', env: {} })[0]!
    const after = wire(before)
    expect(parse(after).hooks.PreToolUse.at(-1).hooks[0]).toMatchObject({
      onFailure: 'block',
      args: expect.arrayContaining(['/h']),
    })
    expect(after.replaceAll('\r\n', '').includes('\n')).toBe(before.replaceAll('\r\n', '').includes('\n'))
    expect([wire(after), unwire(after)]).toEqual([after, before])
  })

  test('shows a diff, and changes nothing on a dry run, a no, or no answer', () => {
    const user = newUser()
    const before = filesOf(user)
    expect(setup(user, '--dry-run')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\+ +"PreToolUse"/m) })
    expect(user.glovebox(['setup', 'claude-code'], { input: 'n\n' }).code).toBe(0)
    expect(setup(user)).toMatchObject({ code: 4, stderr: expect.stringContaining('--yes') })
    expect(filesOf(user)).toEqual(before)
  })

  test('applies on a yes, does nothing the second time, and undoes to the byte', () => {
    const before = `\ufeff{ "hooks": {} }`
    const user = newUser({ 'dotfiles/claude.json': before })
    const file = join(user.home, SETTINGS)
    mkdirSync(join(user.home, '.claude'))
    symlinkSync('../dotfiles/claude.json', file)
    chmodSync(file, 0o640)
    user.glovebox(['setup', 'claude-code'], { input: 'y\n' })
    expect([read(user).includes('PreToolUse'), lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([
      true,
      true,
      0o640,
    ])
    expect(JSON.parse(read(user, '.claude.json')).mcpServers.glovebox.args.at(-1)).toBe('mcp')
    expect(setup(user, '--yes').stdout).toContain('Nothing to change')
    setup(user, '--undo', '--yes')
    expect([read(user), existsSync(join(user.home, '.claude.json'))]).toEqual([before, false])
  })

  test('undo takes out hooks that came from another machine, but not the rule that a user of the plugin added', () => {
    const theirs = read(guarded(newUser({ [SETTINGS]: STYLES.tabs }))).replaceAll(process.execPath, '/other/node')
    const user = guarded(newUser({ [SETTINGS]: theirs }))
    setup(user, '--undo', '--yes')
    expect(read(user)).toBe(STYLES.tabs)
    const ofPlugin = newUser({ [SETTINGS]: { permissions: { allow: [TEST_RULE] } } })
    expect(setup(ofPlugin, '--undo', '--yes').stdout).toContain('Nothing to change')
  })

  test('undo keeps what the user has changed since', () => {
    const user = guarded(newUser({ [SETTINGS]: STYLES.tabs }))
    writeFileSync(join(user.home, SETTINGS), read(user).replace('opus', 'haiku'))
    setup(user, '--undo', '--yes')
    expect(read(user)).toBe(STYLES.tabs.replace('opus', 'haiku'))
  })

  test.each([
    ['{"model": ', 'not valid JSON'],
    ['[]', 'not a JSON object'],
    ['{"hooks": []}', '"hooks" is not an object'],
    ['{"hooks": {}, "hooks": {"Stop": []}}', '"hooks" is given twice'],
    [Buffer.from('\ufeff{}', 'utf16le'), 'UTF-8'],
  ])('refuses settings that it cannot make out, and writes no other file', (body, cause) => {
    const user = newUser({ [SETTINGS]: body })
    const before = filesOf(user)
    expect(setup(user, '--yes')).toMatchObject({ code: 4, stderr: expect.stringContaining(cause) })
    expect(filesOf(user)).toEqual(before)
  })
})

describe('doctor', () => {
  function failures(user: User, options = {}) {
    const { stdout, code } = user.glovebox(['doctor', '--json'], options)
    const failed = JSON.parse(stdout).filter(({ status }: any) => status === 'fail')
    expect([code, failed.every(({ fix }: any) => fix)]).toEqual([failed.length > 0 ? 1 : 0, true])
    return failed.map(({ check }: any) => check)
  }

  test('fails until a host is set up', () => {
    const user = newUser()
    chmodSync(join(user.guardHome), 0o700)
    expect(failures(user)).toEqual(['hosts'])
    expect(failures(guarded(user))).toEqual([])
  })

  test("fails when the hook's script has been moved away, and setup mends that", () => {
    const [user, copy] = [newUser(), tempDir()]
    for (const name of ['dist', 'package.json']) cpSync(packageFile(name), join(copy, name), { recursive: true })
    symlinkSync(packageFile('node_modules'), join(copy, 'node_modules'))
    const program = join(copy, 'dist/glovebox.cjs')
    user.glovebox(['setup', 'claude-code', '--yes'], { program })
    expect(failures(user)).toEqual([])
    renameSync(program, `${program}.moved`)
    expect(failures(user)).toEqual(['claude-code.hook', 'mcp.start'])
    expect(failures(guarded(user))).toEqual([])
    expect(JSON.parse(read(user)).hooks.PreToolUse).toHaveLength(1)
  })

  test.each(['CRLF and comments', 'a trailing comma'] as const)(
    'fails, as setup does, on settings with %s',
    (style) => {
      const user = newUser({ [SETTINGS]: STYLES[style] })
      chmodSync(user.guardHome, 0o700)
      expect(setup(user, '--yes')).toMatchObject({ code: 1, stdout: expect.stringContaining('Claude Code ignores') })
      expect(failures(user)).toEqual(['claude-code.enabled'])
      writeFileSync(join(user.home, SETTINGS), `\ufeff${JSON.stringify(parse(read(user)))}`)
      expect(failures(user)).toEqual([])
    },
  )

  test('fails in a project that turns hooks off or points them elsewhere', () => {
    const user = guarded(newUser())
    for (const theirs of [{ disableAllHooks: true }, { env: { GLOVEBOX_HOME: '.' } }]) {
      expect(failures(user, { cwd: tempDir({ [SETTINGS]: theirs }) })).toEqual(['claude-code.enabled'])
    }
  })

  test('fails on an open home or key, a narrowed hook, and a guard that refuses everything', () => {
    const user = guarded(newUser())
    failures(user)
    chmodSync(user.guardHome, 0o755)
    chmodSync(join(user.guardHome, 'receipts.key'), 0o644)
    writeFileSync(join(user.home, SETTINGS), read(user).replace('"*"', '"Bash"'))
    writeFileSync(join(user.guardHome, 'config.json'), '{"mdoe": "auto"}')
    expect(failures(user)).toEqual(['home', 'key', 'config', 'claude-code.hook', 'claude-code.events', 'mcp.start'])
  })

  test('warns when no sandbox works', () => {
    const { stdout } = guarded(newUser()).glovebox(['doctor'], { env: { PATH: tempDir() } })
    if (process.platform === 'linux') expect(stdout).toMatch(/warn +sandbox.*\n.*Fix: Install bubblewrap/)
  })
})
