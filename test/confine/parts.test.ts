import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { confinedEnvironment } from '../../src/sandbox/confine/environment.ts'
import { Downloads } from '../../src/sandbox/confine/installs/download.ts'
import type { Install, Job } from '../../src/sandbox/confine/job.ts'
import { carryScratch, scratchPathsIn } from '../../src/sandbox/confine/scratch.ts'
import { profileOf } from '../../src/sandbox/confine/seatbelt.ts'
import { findToolchains } from '../../src/sandbox/confine/toolchains.ts'
import { tempDir } from '../support/temp.ts'

test.each([
  ['NODE_ENV', 'Staging-2', true],
  ['PORT', '3000', true],
  ['LOG_LEVEL', 'debug', true],
  ['GIT_AUTHOR_NAME', 'Pat Lee', true],
  ['SOME_FOLDER', '/usr', true],
  ['API_URL', 'http://localhost:3000/api', true],
  ['DATABASE_URL', 'postgres://shop:pw@localhost/shop', true],
  ['DATABASE_URL', 'postgres://shop:pw@localhost:6000/shop', false],
  ['DATABASE_URL', 'postgres://shop:pw@db.example.test/shop', false],
  ['GOARCH', 'arm64', true],
  ['CMAKE_BUILD_TYPE', 'Release', true],
  ['DJANGO_SETTINGS_MODULE', 'shop.settings.test', true],
  ['USE_CACHE', 'False', true],
  ['MAVEN_OPTS', '-Xmx1g', true],
  ['MAVEN_OPTS', '-Xmx1g -Dhttps.proxyPassword=letmein', false],
  ['DB_PASSWORD', 'letmein', false],
  ['STRIPE', 'Zm9vYmFyMTIz', false],
  ['SSH_AUTH_SOCK', '/usr', false],
  ['https_proxy', 'http://localhost:3128', false],
  ['NODE_OPTIONS', '--import=https://a:b@example.test/x.js', false],
])('with port 5432 open, %s=%s is kept: %s', (name, value, kept) => {
  expect(name in confinedEnvironment({ [name]: value }, [5432])).toBe(kept)
})

test('no toolchain is reached by way of the workspace', () => {
  const [workspace, far] = [tempDir(), tempDir({ 'tools/a': '' })]
  symlinkSync(join(far, 'tools'), join(workspace, 'link'))
  symlinkSync(join(workspace, 'link'), join(far, 'through'))
  const { programs } = findToolchains({ PATH: `${far}/through:${far}/tools` }, [workspace])
  expect(programs.filter((path) => path.startsWith(far))).toEqual([join(far, 'tools')])
})

describe('a download', () => {
  function download(install: Install, job: Job) {
    const downloads = new Downloads({ ...job, installs: [install] })
    return downloads.fetchAll().finally(() => downloads.discard())
  }

  function project() {
    const [folder, out] = [tempDir({ manifest: 'pinned', other: '' }), join(tempDir(), 'seen')]
    const inputs = ['manifest', 'absent'].map((name) => join(folder, name))
    const job = { home: tempDir(), workspace: [folder], since: Math.floor(statSync(inputs[0]!).ctimeMs) } as Job
    return { inputs, out, job, install: { inputs, download: ['sh', '-c', `(ls; cat manifest) > ${out}`] } }
  }

  test('sees copies of its inputs and nothing else', async () => {
    const { install, job, out } = project()
    expect([await download(install, job), readFileSync(out, 'utf8')]).toEqual([0, 'manifest\npinned'])
  })

  test('does not start if an input has changed, or has become a link', async () => {
    const { install, job, out, inputs } = project()
    await expect(download(install, { ...job, since: job.since - 1 })).rejects.toThrow('has changed')
    symlinkSync(inputs[0]!, inputs[1]!)
    await expect(download(install, job)).rejects.toThrow()
    expect(existsSync(out)).toBe(false)
  })
})

describe.runIf(process.platform === 'linux' && tempDir().startsWith('/tmp/'))('scratch files', () => {
  function sides() {
    const [group, host, guard] = [
      tempDir(),
      tempDir({ 'a.txt': 'one', 'b.txt': '', '.env': '' }),
      tempDir({ key: 'secret' }),
    ]
    const places = {
      workspace: [],
      cwd: '/',
      userHome: '/home/user',
      guard: [guard],
      scratch: ['/tmp'],
      external: [],
      outbound: [],
    }
    const carry = (direction: 'in' | 'out', ...named: string[]) => carryScratch(group, direction, named, places)
    return { host, guard, own: join(group, host), carry }
  }

  test('are found in a command', () => {
    expect(scratchPathsIn('cat "/tmp/a b" >/tmp/out/*.log ./tmp/x /var/tmp/y /tmp/../etc/passwd /tmp/')).toEqual([
      '/tmp/a',
      '/tmp/out',
    ])
  })

  test('cross when they are named and have changed, and so does their removal', () => {
    const { host, own, carry } = sides()
    carry('in', `${host}/a.txt`, `${host}/.env`)
    expect(['a.txt', 'b.txt', '.env'].map((name) => existsSync(join(own, name)))).toEqual([true, false, false])
    writeFileSync(`${own}/a.txt`, 'second')
    carry('in')
    carry('out', host)
    expect(readFileSync(`${host}/a.txt`, 'utf8')).toBe('second')
    rmSync(`${host}/a.txt`)
    carry('in')
    expect(existsSync(`${own}/a.txt`)).toBe(false)
  })

  test('never follow a link, and never bring out a steering file', () => {
    const { host, own, guard, carry } = sides()
    mkdirSync(own, { recursive: true })
    symlinkSync(guard, `${own}/folder`)
    symlinkSync(`${guard}/key`, `${own}/a.txt`)
    writeFileSync(`${own}/CLAUDE.md`, '')
    carry('out', host, `${host}/folder/key`)
    expect(['folder/key', 'CLAUDE.md'].some((name) => existsSync(join(host, name)))).toBe(false)
    expect(readFileSync(`${host}/a.txt`, 'utf8')).toBe('one')
    carry('in', `${host}/a.txt`)
    expect(readFileSync(`${guard}/key`, 'utf8')).toBe('secret')
  })
})

test('a Seatbelt profile keeps a path inside its string, and has no network rule unless a port is open', () => {
  const rules = { readable: [], writable: ['/w") (allow default'], readOnly: [], pinned: [], hidden: '/h', own: [] }
  const profile = profileOf({ ...rules, ports: { in: [], out: [] } })
  expect(profile).toContain('"/w\\") (allow default"')
  expect(profile).not.toContain('network')
  expect(profileOf({ ...rules, ports: { in: [], out: [5432] } })).toContain('(remote ip "localhost:5432")')
})
