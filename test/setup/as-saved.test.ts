import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { HOSTS } from '../../src/hosts/setup/hosts.ts'
import { applyPlan, planOf } from '../../src/hosts/setup/plan.ts'
import { tempDir } from '../support/temp.ts'

// Each host's config, as editors and dotfile managers really leave it.

const CONFIGS: Record<string, { name: string; comment: string; text: string }> = {
  'claude-code': {
    ...{ name: '.claude/settings.json', comment: '// Mine.' },
    text: '{\n  "permissions": {\n    "allow": [\n      "Bash(make)" // Builds.\n    ]\n  },\n  "model": "café" // Last.\n}\n',
  },
  mcp: {
    ...{ name: '.cursor/mcp.json', comment: '// Mine.' },
    text: '{\n\t"mcpServers": {\n\t\t"café": {\n\t\t\t"command": "server", // Local.\n\t\t\t"args": ["a",],\n\t\t},\n\t},\n}\n',
  },
  openclaw: {
    ...{ name: '.openclaw/openclaw.json', comment: '// Mine.' },
    text: "{\n  name: 'café',\n  plugins: {\n    allow: ['telegram'], // Few.\n    entries: {\n      // None yet.\n    },\n  },\n}\n",
  },
  hermes: {
    ...{ name: '.hermes/config.yaml', comment: '# Mine.' },
    text: '---\nname: café\nplugins:\n  enabled:\n  - other  # Kept.\nnote: |\n  Two\n  lines.\n# The end.\n',
  },
}

const SAVED: Record<string, (text: string) => string> = {
  'as it is': (text) => text,
  'with a byte order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with no last line end': (text) => text.trimEnd(),
}

/** The config is a read-only file in a repository of dotfiles, and a link leads to it. */
function user(host: string, content: string | Buffer) {
  const userHome = tempDir({ 'dotfiles/config': content })
  const [file, kept] = [join(userHome, CONFIGS[host]!.name), join(userHome, 'dotfiles/config')]
  mkdirSync(dirname(file))
  symlinkSync('../dotfiles/config', file)
  chmodSync(kept, 0o444)
  const home = join(userHome, '.glovebox')
  async function setup(undo = false) {
    const target = { home, homeIsSet: false, userHome, cwd: userHome, env: {}, file, undo }
    const changes = planOf(await (await HOSTS[host]!()).wirings(target), home, undo)
    applyPlan(changes, home, { undo })
    return changes
  }
  return { userHome, file, kept, setup, text: () => readFileSync(file, 'utf8') }
}

describe.each(Object.keys(CONFIGS))('setup %s', (host) => {
  const { text: plain, comment } = CONFIGS[host]!

  test.each(Object.keys(SAVED))('on a linked, read-only config %s: twice, and undone', async (how) => {
    const before = SAVED[how]!(plain)
    const { file, kept, setup, text } = user(host, before)
    await setup()
    expect(text()).toContain('glovebox')
    expect(/(?<!\r)\n/.test(text())).toBe(!before.includes('\r'))
    expect(text().startsWith('\ufeff')).toBe(before.startsWith('\ufeff'))
    expect([lstatSync(file).isSymbolicLink(), statSync(kept).mode & 0o777]).toEqual([true, 0o444])
    expect(await setup()).toEqual([])
    if (host === 'claude-code') expect(text()).toMatch(/"Bash\(make\)", \/\/ Builds\..*"café", \/\/ Last\./s)
    await setup(true)
    expect(text()).toBe(before)
    expect(await setup(true)).toEqual([])
  })

  test('undone after an edit, it takes out only its own', async () => {
    const { kept, setup, text } = user(host, plain)
    await setup()
    chmodSync(kept, 0o644)
    writeFileSync(kept, `${comment}\n${text()}`)
    await setup(true)
    expect(text()).toBe(`${comment}\n${plain}`)
  })

  test('names the cause for a config in UTF-16', async () => {
    await expect(user(host, Buffer.from(`\ufeff${plain}`, 'utf16le')).setup()).rejects.toThrow('not UTF-8')
  })
})

test('if one file cannot be written, none is', async () => {
  const { userHome, file, setup, text } = user('claude-code', '{}')
  // Even root cannot make a file below a file.
  symlinkSync(join(file, 'below'), join(userHome, '.claude.json'))
  await expect(setup()).rejects.toThrow(/\.claude\.json could not be written, so nothing was changed/)
  expect([text(), readdirSync(join(userHome, 'dotfiles'))]).toEqual(['{}', ['config']])
})
