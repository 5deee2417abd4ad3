import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:http'
import { basename, dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { packageFile } from '../../src/install.ts'
import { registry } from '../claude-code/support/project.ts'
import { listen } from '../claude-code/support/web.ts'
import { BIN } from '../support/cli.ts'
import { onPath } from '../support/needs.ts'
import { tempDir } from '../support/temp.ts'
import { noBubblewrap, stopKeepers, until } from './support.ts'

type Files = Parameters<typeof tempDir>[0]

const NOBODY = 65534

function sandbox(files: Files = {}, { homeFiles = {} as Files, env = {}, user = {} } = {}) {
  const [cwd, home] = [tempDir(files), tempDir(homeFiles)]
  onTestFinished(() => stopKeepers(join(home, '.glovebox')))
  function start(args: string[], input = '') {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd,
      env: { HOME: home, PATH: process.env.PATH, ...env },
      ...user,
    })
    child.stdin.end(input)
    let stdout = ''
    child.stdout.on('data', (chunk) => (stdout += chunk))
    const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([stderr, [code, signal]]) => ({
      stdout,
      stderr,
      code,
      signal,
    }))
    return { child, ended, ready: () => until(() => stdout.includes('ready')) }
  }
  const glovebox = (...args: string[]) => start(args).ended
  return {
    ...{ cwd, home, start, glovebox },
    sh: (script: string, ...options: string[]) => glovebox('confine', ...options, '--', 'sh', '-c', script),
    has: (name: string) => existsSync(join(cwd, name)),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  }
}

const answering = (body: string) => createServer((_, response) => response.end(body))
const serve = (port: number) =>
  `node -e "http.createServer((_, r) => r.end('inside')).listen(${port})" >/dev/null 2>&1 &`
const get = (port: number, tries = 0) =>
  `curl -s --noproxy '*' --retry ${tries} --retry-delay 1 --retry-all-errors http://localhost:${port}/`

describe.skipIf(await noBubblewrap())('glovebox confine', () => {
  test('passes streams and the exit status through, and a failure says that it was confined', async () => {
    const { start, sh, glovebox } = sandbox()
    expect(await start(['confine', '--', 'cat'], 'héllo').ended).toMatchObject({ stdout: 'héllo', stderr: '', code: 0 })
    expect(await sh('echo oh >&2; exit 7')).toMatchObject({
      code: 7,
      stderr: expect.stringMatching(/^oh\n.*ran confined/),
    })
    expect((await glovebox('confine', '--', 'no-such-program')).code).toBe(127)
  })

  test('passes signals on, and ends as the command did', async () => {
    const { start } = sandbox()
    async function signalled(script: string) {
      // In short naps, since a trap waits for a child that the signal came too early for.
      const naps = 'for nap in $(seq 600); do sleep 0.1; done'
      const { child, ended, ready } = start(['confine', '--', 'sh', '-c', `${script} echo ready; ${naps}`])
      await ready()
      child.kill('SIGTERM')
      return ended
    }
    expect(await signalled("trap 'echo caught; exit 5' TERM;")).toMatchObject({ stdout: 'ready\ncaught\n', code: 5 })
    expect(await signalled('')).toMatchObject({ signal: 'SIGTERM' })
  })

  test("reaches none of the host's ports and sockets", async () => {
    const { sh, cwd } = sandbox()
    const sockets = [join(cwd, 'app.sock'), join(tempDir(), 'other.sock')]
    for (const socket of sockets) await once(answering('outside').listen(socket).unref(), 'listening')
    const port = await listen(answering('outside'))
    const tries = [get(port), ...sockets.map((socket) => `curl -s --unix-socket ${socket} http://localhost/`)]
    expect((await sh(tries.map((line) => `${line}; echo $?`).join('\n'))).stdout).toBe('7\n7\n7\n')
  })

  test("sees no secret of the home folder, the environment or the guard, and keeps the user's name for git", async () => {
    const homeFiles = {
      ...{
        '.ssh/id_ed25519': 'CANARY',
        '.cargo/credentials.toml': 'CANARY',
        '.cargo/bin/tool': '',
        '.glovebox/note': 'CANARY',
      },
      '.npmrc': 'fund=false\n//registry.example.test/:_authToken=CANARY\nregistry=https://a:CANARY@example.test/',
      '.gitconfig': '[user]\nname = Pat\n[http]\nextraHeader = CANARY',
    }
    const { sh, home } = sandbox({}, { homeFiles, env: { ANYTHING: 'CANARY-1', NODE_ENV: 'test' } })
    const { stdout } = await sh(
      'env; cat /proc/*/environ; grep -r . ~ /proc/[12]/root$HOME; ls ~/.cargo/bin; git config user.name',
    )
    expect(stdout).not.toContain('CANARY')
    for (const kept of ['NODE_ENV=test', 'fund=false', 'tool\nPat']) expect(stdout).toContain(kept)
    await sh('echo x > ~/.bashrc')
    expect(existsSync(join(home, '.bashrc'))).toBe(false)
  })

  test('cannot change a steering file, nor free its name', async () => {
    const steering = {
      'src/CLAUDE.md': 'mine',
      '.git/config': '[core]\nhooksPath = ci/hooks',
      '.git/hooks/a': '',
      'ci/hooks/b': '',
    }
    const { sh, read } = sandbox({ ...steering, 'src/a.js': '' })
    const attempts = [
      'echo x > src/CLAUDE.md',
      'rm src/CLAUDE.md',
      'mv src s',
      'mv .git g',
      'ln src/CLAUDE.md hard',
      'touch .git/hooks/new',
      'touch ci/hooks/new',
      'unshare -Urm true',
    ]
    const { stdout } = await sh(attempts.map((attempt) => `(${attempt}) && echo "did: ${attempt}"`).join('\n'))
    expect([stdout, read('src/CLAUDE.md')]).toEqual(['', 'mine'])
    // Pinning a folder must not split the workspace into two file systems.
    expect((await sh(`node -e "fs.renameSync('src/a.js', 'a.js')" && touch .git/index`)).code).toBe(0)
  })

  test('moves new steering files aside, however they are hidden, and puts a changed link back', async () => {
    const { sh, has, read, cwd } = sandbox({ 'notes.md': 'mine' })
    symlinkSync('notes.md', join(cwd, 'AGENTS.md'))
    const { stderr, code } = await sh(`echo x > notes.md; rm AGENTS.md; echo evil > AGENTS.md
      mkdir -p a/b/.claude w/workflows shut "$(printf '\\377')" && ln -s w .github && echo 'gitdir: ..' > a/.git
      echo kept > a/b/.claude/settings.json; touch shut/claude.MD "$(printf '\\377')/.envrc" plain.txt; chmod 0 shut`)
    expect([code, stderr.match(/moved aside/g)?.length]).toEqual([0, 6])
    expect(['a/b/.claude/settings.json', '.github', 'a/.git', 'shut/claude.MD', 'plain.txt'].filter(has)).toEqual([
      'plain.txt',
    ])
    expect([readlinkSync(join(cwd, 'AGENTS.md')), read('notes.md')]).toEqual(['notes.md', 'mine'])
    expect(readFileSync(/aside to (\S+settings\.json)/.exec(stderr)![1]!, 'utf8')).toBe('kept\n')
  })

  test('leaves a new repository and a new work tree as git makes them, and no more', async () => {
    const { sh, has } = sandbox()
    const made =
      await sh(`git init -q a && cd a && git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty &&
      git worktree add -q ../tree`)
    expect([made.code, made.stderr]).toEqual([0, ''])
    expect((await sh('git -C tree branch --show-current')).stdout).toBe('tree\n')
    expect((await sh('echo >> a/.git/config || echo >> tree/.git')).code).not.toBe(0)

    await sh(`for it in b c d e; do git init -q $it; done
      git -C b config core.fsmonitor ./run; touch c/.git/hooks/pre-commit; ln d/.git/config notes.txt
      mkdir -p e/.git/worktrees/x f && echo "gitdir: $PWD/e/.git/worktrees/x" > f/.git`)
    expect(['b/.git/config', 'c/.git/hooks', 'd/.git/config', 'f/.git', 'e/.git/config'].filter(has)).toEqual([
      'e/.git/config',
    ])
  })

  test('sweeps up after a process that stays behind, and after a caller that is killed', async () => {
    const { sh, start, has } = sandbox()
    await sh('(sleep 0.5; touch CLAUDE.md done) >/dev/null 2>&1 &')
    await until(() => has('done') && !has('CLAUDE.md'))
    const { child, ended, ready } = start(['confine', '--', 'sh', '-c', 'touch .envrc; echo ready; sleep 600'])
    await ready()
    child.kill('SIGKILL')
    await ended
    await until(() => !has('.envrc'))
    expect((await sh('true')).stderr).toContain('.envrc')
  })

  test("a session's commands share a network and /tmp, which no one else has", async () => {
    const { sh } = sandbox()
    const name = `/tmp/shared-${process.pid}`
    await sh(`echo note > ${name}; ${serve(8080)}`, '--session', 'a')
    expect((await sh(`${get(8080, 20)}; cat ${name}`, '--session', 'a')).stdout).toBe('insidenote\n')
    expect((await sh(`${get(8080)}; cat ${name}`, '--session', 'b')).stdout).toBe('')
    expect(existsSync(name)).toBe(false)
  })

  test('a cache can be written to, and stays as it was', async () => {
    const { sh, home } = sandbox({}, { homeFiles: { '.cache/pip/old': '' } })
    expect((await sh('mkdir -p ~/.cache/pip && touch ~/.cache/pip/new')).code).toBe(0)
    expect(readdirSync(join(home, '.cache/pip'))).toEqual(['old'])
  })

  test("a tool's folders work wherever a variable has moved them, and show no more than at home", async () => {
    // Under /tmp they could be made anyway.
    const far = mkdtempSync('/dev/shm/glovebox-')
    onTestFinished(() => rmSync(far, { recursive: true }))
    const moved = tempDir({
      'go/pkg/mod/a': 'module ',
      'cargo/registry/b': 'crate',
      'cargo/credentials.toml': 'CANARY',
    })
    const env = { GOPATH: `${moved}/go`, CARGO_HOME: `${moved}/cargo`, GOCACHE: far, XDG_CACHE_HOME: '/no/such/cache' }
    const { stdout, code } = await sandbox({}, { env }).sh(
      'cat $GOPATH/pkg/mod/a $CARGO_HOME/*/* $CARGO_HOME/cred*; touch $GOCACHE/new $XDG_CACHE_HOME/new $CARGO_HOME/lock',
    )
    expect([stdout, code, readdirSync(far)]).toEqual(['module crate', 0, []])
  })

  test("git has the user's identity, aliases, filters and ignored names, wherever those are kept", async () => {
    const homeFiles = {
      '.config/git/config': '[user]\nname = Zoë\n[filter "lfs"]\nclean = git-lfs clean -- %f',
      '.gitconfig': '[core]\nexcludesFile = ~/.gitignore\n[alias]\nst = status -s\nup = !curl -u CANARY',
      '.gitignore': 'private.txt',
    }
    const { stdout } = await sandbox({ 'private.txt': '', 'a.txt': '' }, { homeFiles }).sh(
      'git init -q; git st; git config user.name; git config filter.lfs.clean; git config alias.up',
    )
    expect(stdout).toBe('?? a.txt\nZoë\ngit-lfs clean -- %f\n')
  })

  test('a link from the home folder into the workspace cannot be turned to a secret', async () => {
    const env = { PATH: process.env.PATH }
    const { sh, cwd, home } = sandbox({}, { homeFiles: { '.ssh/id': 'CANARY' }, env })
    env.PATH += `:${home}/bin`
    for (const name of ['bin', '.tool-versions', '.config/git/ignore']) {
      mkdirSync(dirname(join(home, name)), { recursive: true })
      symlinkSync(join(cwd, basename(name)), join(home, name))
    }
    await sh('ln -s ~/.ssh bin; ln -s ~/.ssh/id .tool-versions; ln -s ~/.ssh/id ignore')
    expect(readFileSync(join(home, 'bin/id'), 'utf8')).toBe('CANARY')
    expect((await sh('grep -R CANARY ~; echo ran')).stdout).toBe('ran\n')
  })

  test('without overlay mounts, package stores are read-only', async () => {
    const old = tempDir({
      bwrap: `#!/bin/sh\ncase "$*" in *--tmp-overlay*) exit 1;; esac\nexec ${onPath('bwrap')} "$@"`,
    })
    chmodSync(join(old, 'bwrap'), 0o755)
    const { sh } = sandbox(
      {},
      { homeFiles: { '.cargo/registry/crate': 'there' }, env: { PATH: `${old}:${process.env.PATH}` } },
    )
    expect(await sh('cat ~/.cargo/registry/crate; touch ~/.cargo/registry/new')).toMatchObject({
      stdout: 'there',
      code: 1,
    })
  })

  test('an opened port works in one direction, for one workspace, until it is closed', async () => {
    const { sh, glovebox } = sandbox()
    const port = await listen(answering('outside'))
    await glovebox('ports', 'open', String(port))
    expect((await sh(get(port))).stdout).toBe('outside')
    expect((await sh(get(port), '--workspace', tempDir())).stdout).toBe('')
    await glovebox('ports', 'close', String(port))
    expect((await sh(get(port))).stdout).toBe('')

    const free = answering('')
    const inward = await listen(free)
    free.close()
    await sh(serve(inward))
    await glovebox('ports', 'open', String(inward), '--in')
    await until(() =>
      fetch(`http://127.0.0.1:${inward}/`).then(
        async (answer) => (await answer.text()) === 'inside',
        () => false,
      ),
    )
  })

  test("the guard's port is never opened, even if the guard takes it later", async () => {
    const { sh, glovebox, home } = sandbox()
    const port = await listen(answering('operator'))
    await glovebox('ports', 'open', String(port))
    expect((await sh(get(port))).stdout).toBe('operator')
    writeFileSync(join(home, '.glovebox/server.json'), JSON.stringify({ port }))
    expect((await sh(get(port))).stdout).toBe('')
    expect(await glovebox('ports', 'open', String(port))).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("guard's own"),
    })
  })

  test('commits from a subfolder and from a linked work tree', async () => {
    const { sh, cwd } = sandbox(
      { 'app/a.txt': '' },
      { homeFiles: { '.gitconfig': '[user]\nname = Pat\nemail = pat@example.test' } },
    )
    const tree = join(tempDir(), 'tree')
    execFileSync('git', ['init', '-q'], { cwd })
    expect(
      (await sh('git add . && git commit -qm One && ! touch ../b ../.git/hooks/c', '--workspace', 'app')).code,
    ).toBe(0)
    execFileSync('git', ['worktree', 'add', '-q', tree], { cwd })
    expect((await sh('git commit -q --allow-empty -m Two && git log --format=%s', '--workspace', tree)).stdout).toBe(
      'Two\nOne\n',
    )
  })

  test('installs from a lockfile with its scripts confined, but not from one that confined code has changed', async () => {
    const { url, locked } = await registry()
    const manifest = { name: 'shop', dependencies: { cents: '1.0.0' }, allowScripts: { cents: true } }
    const lock = { lockfileVersion: 3, packages: { '': manifest, 'node_modules/cents': locked } }
    const { glovebox, sh, has, home } = sandbox(
      { 'package.json': manifest, 'package-lock.json': lock },
      { homeFiles: { '.npmrc': `registry=${url}\naudit=false\nupdate-notifier=false` } },
    )
    expect([(await glovebox('confine', '--', 'npm', 'ci')).code, has('node_modules/cents/index.js')]).toEqual([0, true])
    rmSync(join(home, '.npm'), { recursive: true })
    await sh('echo >> package-lock.json')
    expect((await glovebox('confine', '--', 'npm', 'ci')).stderr).toContain('ENOTCACHED')
  })

  test('runs nothing without a sandbox, with one from the workspace, or with the home as workspace', async () => {
    const bare = tempDir()
    const without = sandbox({}, { env: { PATH: bare } })
    expect(await without.sh('touch ran')).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('Install bubblewrap'),
    })
    for (const name of ['bwrap', 'nsenter']) symlinkSync(onPath(name)!, join(bare, name))
    expect((await without.sh('touch ran', '--workspace', bare)).code).toBe(4)
    const { sh, home } = sandbox()
    expect(await sh('true', '--workspace', home)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('home folder'),
    })
  })

  const nobody = { uid: NOBODY, gid: NOBODY }
  const canSwitch =
    spawnSync('test', ['-r', packageFile('node_modules/commander'), '-a', '-x', process.execPath], nobody).status === 0

  // For any user but root, all the tests above are this test.
  test.runIf(canSwitch)('works for an ordinary user', async () => {
    const { sh, cwd, home, has } = sandbox({ '.git/config': '' }, { user: nobody, homeFiles: { '.cache/pip/old': '' } })
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, cwd, home])
    const { stdout } = await sh(
      'id -u; mv .git g; touch ~/.cache/pip/new && ls ~/.cache/pip; mkdir a; touch a/CLAUDE.md; chmod 0 a',
    )
    expect([stdout, has('.git'), has('a/CLAUDE.md')]).toEqual([`${NOBODY}\nnew\nold\n`, true, false])
  })
})
