import { chownSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { GloveboxError } from '../../errors.ts'
import { textIn } from '../../files.ts'
import { excerpt } from '../../printable.ts'
import { SYSTEM } from '../../server/system.ts'
import { diffOf } from '../setup/plan.ts'
import { type Account, accountOf, run } from './accounts.ts'
import { copier, isOurCopy } from './copy.ts'
import { UNIT } from './unit.ts'

interface Step {
  summary: string
  run(): void
}

/** Only what is not yet so. Running setup again therefore finishes a run that failed, or upgrades the copy. */
export interface SystemPlan {
  steps: Step[]
  next: string[]
}

const SERVICE = basename(SYSTEM.unit)
/** Groups whose members can become root. */
const POWERFUL = ['sudo', 'wheel', 'admin', 'docker', 'lxd', 'disk']

const hasSystemd = (): boolean => existsSync('/run/systemd/system')

const step = (isNeeded: unknown, summary: string, run: () => void): Step[] => (isNeeded ? [{ summary, run }] : [])

const removal = (path: string, isOurs = existsSync(path)): Step[] =>
  step(isOurs, `Remove ${path}.`, () => rmSync(path, { recursive: true }))

function writing(file: string, after: string): Step[] {
  const before = textIn(file)
  return step(before !== after, diffOf({ file, before, after }), () => {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, after, { flush: true })
  })
}

function agentAccount(name: string | undefined): Account {
  const account = name === undefined ? undefined : accountOf(name)
  if (account && account.uid !== 0 && account.name !== SYSTEM.user) return account
  const fault = account
    ? `Nothing can keep ${account.name} from the guard.`
    : `There is no user "${excerpt(name ?? '')}".`
  throw new GloveboxError('ERR_USAGE', name === undefined ? "Setup needs the agent's user." : fault, {
    hint: 'Give --user the ordinary user that runs the agent.',
  })
}

/** The user's policy so far, without what that user could reach around the guard or what needs the network. */
async function firstPolicy({ home }: Account): Promise<string> {
  const { store, server, detector, ...kept } = await loadConfig(join(home, '.glovebox'))
  const policy: Config = { ...kept, ...(typeof detector === 'string' && { detector }), hostApprovals: false }
  return `${JSON.stringify(policy, null, 2)}\n`
}

function makeHome(policy: string): void {
  const { uid = 0, gid = 0 } = accountOf(SYSTEM.user) ?? {}
  mkdirSync(SYSTEM.home, { recursive: true, mode: 0o700 })
  writeFileSync(SYSTEM.config, policy, { mode: 0o600, flag: 'wx' })
  for (const path of [SYSTEM.config, SYSTEM.home]) chownSync(path, uid, gid)
}

const isActive = (): boolean => run('systemctl', 'show', '--value', '--property=ActiveState', SERVICE) === 'active'

async function installation(agent: Account): Promise<SystemPlan> {
  const guard = accountOf(SYSTEM.user)
  if (guard && guard.home !== SYSTEM.home) {
    throw new GloveboxError('ERR_SETUP', `A user "${SYSTEM.user}" exists, and setup did not make it.`)
  }
  const copy = copier()
  const policy = existsSync(SYSTEM.config) ? undefined : await firstPolicy(agent)
  const service = [
    ...step(!guard, `Add the system user and group "${SYSTEM.user}", with no login.`, () =>
      run('useradd', '--system', '--user-group', '-M', '-d', SYSTEM.home, '-s', '/usr/sbin/nologin', SYSTEM.user),
    ),
    ...step(copy, `Copy this Node and this package to ${SYSTEM.program}, owned by root.`, () => copy?.()),
    ...step(policy, diffOf({ file: SYSTEM.config, before: undefined, after: policy }), () => makeHome(policy ?? '')),
    ...writing(SYSTEM.unit, UNIT),
  ]
  const steps = [
    ...service,
    ...step(hasSystemd() && (service.length > 0 || !isActive()), `Enable and start ${SERVICE}.`, () => {
      run('systemctl', 'daemon-reload')
      for (const verb of ['enable', 'restart']) run('systemctl', verb, SERVICE)
    }),
    ...step(!agent.groups.includes(SYSTEM.user), `Add ${agent.name} to the group, which opens only the socket.`, () =>
      run('gpasswd', '--add', agent.name, SYSTEM.user),
    ),
    // Last, since from here on the user's hooks and gateways use the service or refuse.
    ...writing(join(SYSTEM.agents, String(agent.uid)), `${agent.name}\n`),
  ]
  const powers = agent.groups.filter((group) => POWERFUL.includes(group))
  const next = [
    `Done. ${agent.name} must log in again, and can then run \`glovebox doctor\`.`,
    `To answer requests: sudo ${SYSTEM.operator} pending`,
    ...(hasSystemd() ? [] : [`systemd is not running. Every call is refused until ${SERVICE} is started.`]),
    ...(powers.length > 0
      ? [`${agent.name} is in ${powers.join(', ')}. An agent that becomes root controls the guard.`]
      : []),
  ]
  return { steps, next }
}

function undoing(): SystemPlan {
  const agents = (existsSync(SYSTEM.agents) ? readdirSync(SYSTEM.agents) : []).flatMap((uid) => accountOf(uid) ?? [])
  const steps = [
    ...agents.flatMap(({ name, groups }) =>
      step(groups.includes(SYSTEM.user), `Take ${name} out of the group.`, () =>
        run('gpasswd', '--delete', name, SYSTEM.user),
      ),
    ),
    ...removal(dirname(SYSTEM.agents)),
    ...step(hasSystemd() && existsSync(SYSTEM.unit), `Stop and disable ${SERVICE}.`, () =>
      run('systemctl', 'disable', '--now', SERVICE),
    ),
    ...removal(SYSTEM.unit),
    ...removal(SYSTEM.program, isOurCopy()),
  ]
  return { steps, next: [`The system guard is out. Its user stays, as do its policy and receipts in ${SYSTEM.home}.`] }
}

/** What `setup --system` would do. It changes nothing. */
export async function systemPlan(user: string | undefined, undo: boolean): Promise<SystemPlan> {
  if (process.platform !== 'linux') throw new GloveboxError('ERR_SETUP', 'A system guard needs Linux with systemd.')
  if (process.getuid?.() !== 0) {
    throw new GloveboxError('ERR_SETUP', 'Only root can set up a system guard.', { hint: 'Run the command with sudo.' })
  }
  // Whatever the caller's mask, all users must be able to read what is installed, and none to write it.
  process.umask(0o022)
  return undo ? undoing() : installation(agentAccount(user))
}
