import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { SYSTEM } from '../../src/server/system.ts'
import { tempDir } from '../support/temp.ts'

const AS_ROOT = process.getuid?.() === 0 ? ['env'] : ['sudo', '-n']
const PATH = 'PATH=/usr/sbin:/usr/bin:/sbin:/bin'

/** Every folder that setup or `useradd` writes to gets a layer that only this namespace sees. */
const ISOLATE = `set -e
mount -t tmpfs tmpfs "$1"
for folder in /etc /opt /var/lib /var/log; do
  mkdir -p "$1$folder/upper" "$1$folder/work"
  mount -t overlay overlay -o "lowerdir=$folder,upperdir=$1$folder/upper,workdir=$1$folder/work" "$folder"
done
mount -t tmpfs -o mode=755 tmpfs /run
chown root /opt && chmod 755 /opt
mkdir /run/home
echo $$
exec cat`

const command = ([program = '', ...args]: string[]): [string, string[]] => [program, args]

export const canIsolate = (): boolean =>
  process.platform === 'linux' && spawnSync(...command([...AS_ROOT, 'unshare', '--mount', 'true'])).status === 0

/** A private view of this machine, in which real users can be added. It ends with `close`, and leaves nothing. */
export async function newMachine() {
  const holder = spawn(...command([...AS_ROOT, 'unshare', '--mount', 'sh', '-c', ISOLATE, 'sh', tempDir()]), {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const { value: pid } = await createInterface(holder.stdout)[Symbol.asyncIterator]().next()
  if (!pid) throw new Error('The mount namespace could not be made.')
  const inside = [...AS_ROOT, 'nsenter', `--mount=/proc/${pid}/ns/mnt`, 'env', '-i', PATH]
  const asUser = (user: string) => [
    'setpriv',
    '--reuid',
    user,
    '--regid',
    user,
    '--init-groups',
    'env',
    `HOME=/run/home/${user}`,
  ]
  const words = (user: string, argv: string[]) => command([...inside, ...asUser(user), ...argv])

  function run(user: string, argv: string[], input = '') {
    const { stdout, stderr, status: code } = spawnSync(...words(user, argv), { input, encoding: 'utf8' })
    return { stdout, stderr, code }
  }

  /** Does what systemd would with the unit's user, capabilities, variables and command. Gives the way to stop it. */
  async function startService({ capable = true } = {}) {
    const unit = run('root', ['cat', SYSTEM.unit]).stdout
    const setting = (key: string) => new RegExp(`^${key}=(.*)$`, 'm').exec(unit)?.[1] ?? ''
    const [user, capability] = [setting('User'), setting('AmbientCapabilities').replace('CAP_', '+').toLowerCase()]
    run('root', [
      'install',
      '-d',
      '-o',
      user,
      '-g',
      user,
      '-m',
      setting('RuntimeDirectoryMode'),
      `/run/${setting('RuntimeDirectory')}`,
    ])
    const rights = capable ? ['--inh-caps', capability, '--ambient-caps', capability] : []
    const start = ['env', ...`${setting('Environment')} ${setting('ExecStart')}`.split(' ')]
    const become = [
      'setpriv',
      '--reuid',
      user,
      '--regid',
      setting('Group'),
      '--clear-groups',
      '--no-new-privs',
      ...rights,
    ]
    const service = spawn(...command([...inside, ...become, ...start]), { stdio: 'ignore' })
    const ended = once(service, 'exit')
    while (run('root', ['test', '-e', `${SYSTEM.home}/server.json`]).code !== 0) {
      if (service.exitCode !== null) throw new Error('The service ended while starting.')
      await sleep(200)
    }
    return async () => {
      run('root', [SYSTEM.operator, 'stop'])
      await ended
    }
  }

  return { run, words, startService, close: () => void holder.stdin.end() }
}

export type Machine = Awaited<ReturnType<typeof newMachine>>
