import { symlinkSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { isInside, isSteering, locate } from '../../src/effects/paths.ts'
import { placesUnder, RECORDED } from '../shell/support.ts'
import { tempDir } from '../support/temp.ts'

const rows = (table: Record<string, string>) =>
  Object.entries(table).flatMap(([answer, paths]) => paths.split(/\s+/).map((path) => [path, answer] as const))

describe('where nothing exists', () => {
  test.each(
    rows({
      guard: `~/.glovebox ~/.glovebox/config.json /opt/glovebox/dist/a.js /OPT/Glovebox glovebox.json a/b/GloveBox.JSON
        /tmp/x/.glovebox/a .claude/settings.json .claude/settings.local.json ~/.claude/settings.json ~/.claude.json
        /etc/claude-code/managed-settings.json ~/.codex/hooks.json .gemini/settings.json .cursor/hooks.json
        ~/.openclaw/openclaw.json ~/.hermes/config.yaml glovebox.j\u017fon .glove\u200cbox/a`,
      steering: `AGENTS.md a/claude.md .claude/skills/a/run.sh .claude/agents/a.md .mcp.json .git/hooks/pre-commit .GIT/config
        a/.git .github/workflows/a.yml .vscode/tasks.json .envrc ~/.bashrc ~/.ssh/authorized_keys /etc/cron.d/a
        ~/.claude/projects/a/memory/a.md ~/.config/systemd/user/a.service out/AGENTS.md`,
      outbound: 'out out/a.txt OUT/a.txt',
      external: 'inbox/1.txt src/../inbox/1.txt',
      dependency: 'node_modules/a/b.js a/node_modules/b .venv/lib/a.py vendor/a',
      workspace: `. src/a.ts ~/project/a package.json outline.md inboxes/a .github/ISSUE_TEMPLATE/a.md .git/index
        .gitignore my-glovebox.json docs/agents.mdx .claude/worktrees/a/src/a.ts bin/run /proc/self/cwd/a`,
      scratch: '/tmp /tmp/a //tmp/./a',
      elsewhere: '.. ~ ../project-2/a /home/user/PROJECT/a /tmpfile /tmp/../etc/passwd / /../..',
    }),
  )('%s is %s', (path, zone) => expect(locate(path, RECORDED).zone).toBe(zone))

  test.each(
    rows({
      external: `/tmp/a ../other/a inbox/a node_modules/a/CLAUDE.md /tmp/clone/AGENTS.md ~/.bashrc
        ~/.claude/projects/a/b/tool-results/1.txt`,
      own: 'src/a.ts AGENTS.md out/a glovebox.json ~/.claude/CLAUDE.md ~/.claude/skills/a/SKILL.md',
    }),
  )('what is read from %s is %s', (path, kind) => expect(locate(path, RECORDED).external).toBe(kind === 'external'))

  test.each(
    rows({
      secret: '.env a/.env.production .ENV ~/.ssh/id_ed25519 ~/.aws/credentials tls/a.key ~/.npmrc /proc/1/environ',
      plain: '.env.example .env.local.sample ~/.ssh/id_ed25519.pub src/env.ts src/secrets.ts .npmrc keys.md',
    }),
  )('%s is %s', (path, kind) => expect(locate(path, RECORDED).secret).toBe(kind === 'secret'))

  test.each(['/tmp/project', '/srv/vendor/project', '/home/user/.openclaw/workspace'])(
    'a workspace at %s is a workspace',
    (root) => {
      const file = locate('src/a.ts', { ...RECORDED, workspace: [root], cwd: root })
      expect(file).toEqual({ path: `${root}/src/a.ts`, zone: 'workspace', external: false, secret: false })
    },
  )

  test('a path that no system could open is judged without an error', () => {
    expect(locate('a\0b', RECORDED).zone).toBe('workspace')
    expect(locate(`/${'a/'.repeat(100_000)}`, RECORDED).zone).toBe('elsewhere')
  })
})

describe('on disk', () => {
  const root = tempDir({ 'home/project/a/b/c.txt': '', 'home/other/deep/d.txt': '', 'home/.guard/key': '' })
  const places = placesUnder(root)
  const links = {
    away: '../other/deep',
    near: 'a/b',
    dangling: '../.guard/new',
    chain: 'dangling',
    loop: 'loop',
    'AGENTS.md': 'a/b/c.txt',
    '.env': 'a/b/c.txt',
    '.husky': 'a',
  }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, `${places.cwd}/${name}`)
  symlinkSync('home/project', `${root}/shortcut`)

  test.each([
    ['away/d.txt', 'home/other/deep/d.txt', 'elsewhere'],
    ['away/../x', 'home/other/x', 'elsewhere'],
    ['missing/../away/x', 'home/other/deep/x', 'elsewhere'],
    ['dangling', 'home/.guard/new', 'guard'],
    ['chain', 'home/.guard/new', 'guard'],
    ['loop', 'home/project/loop', 'workspace'],
    ['a/b/c.txt/x', 'home/project/a/b/c.txt/x', 'workspace'],
    ['AGENTS.md', 'home/project/a/b/c.txt', 'steering'],
    ['.husky/pre-commit', 'home/project/a/pre-commit', 'steering'],
    // The kernel would stay in the workspace, but a tool that tidies the path first would not.
    ['near/../../.guard/key', 'home/.guard/key', 'guard'],
  ])('%s leads to %s, which is %s', (path, real, zone) => {
    expect(locate(path, places)).toMatchObject({ path: `${root}/${real}`, zone })
  })

  test('a link to a secret, or named as one, is secret', () => expect(locate('.env', places).secret).toBe(true))

  test('the link itself can be meant', () => expect(locate('away', places, { follow: false }).zone).toBe('workspace'))

  test('a workspace may be given through a link', () => {
    const linked = { ...places, workspace: [`${root}/shortcut`], cwd: `${root}/shortcut` }
    expect(locate('a/new.txt', linked)).toMatchObject({ path: `${places.cwd}/a/new.txt`, zone: 'workspace' })
  })
})

test.each(
  rows({
    steers: 'AGENTS.md a/CLAUDE.md .git/config .git/hooks/a glovebox.json .claude/settings.json .husky/vendor/a',
    'does not steer': 'src/a.ts .git .git/objects/a .github bin/a node_modules/a/AGENTS.md .venv/a/.github/workflows/b',
  }),
)('%s %s', (path, answer) => expect(isSteering(path)).toBe(answer === 'steers'))

test('a folder holds itself and what is below it, not its namesakes', () => {
  expect(['/a', '/a/b', '/ab', '/'].map((path) => isInside(path, '/a'))).toEqual([true, true, false, false])
  expect(isInside('/a', '/')).toBe(true)
})
