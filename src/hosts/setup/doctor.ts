import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { loadConfig } from '../../config/load.ts'
import { GloveboxError, messageOf } from '../../errors.ts'
import { probeSandbox } from '../../sandbox/confine/confine.ts'
import { SYSTEM, systemSocket } from '../../server/system.ts'
import { quoted } from '../../shell-word.ts'
import { examineSystem } from '../system/examine.ts'
import { examineModel, examineReceipts } from './examine-guard.ts'
import { type Finding, fail, ok, type Surroundings, warn } from './host.ts'
import { HOSTS } from './hosts.ts'

const KEY_FILE = /\.key$|^server\.json$/

const hintOf = (error: unknown): string | undefined => (error instanceof GloveboxError ? error.hint : undefined)

function exposure(check: string, path: string, mode: string): Finding[] {
  const stats = statSync(path)
  if (stats.uid !== process.getuid?.()) {
    return [
      fail(
        check,
        `${path} belongs to another user.`,
        'Run doctor as that user, or set GLOVEBOX_HOME to a folder of your own.',
      ),
    ]
  }
  return stats.mode & 0o077 ? [fail(check, `Other users have access to ${path}.`, `chmod ${mode} ${quoted(path)}`)] : []
}

function examineHome({ home }: Surroundings): Finding[] {
  if (!existsSync(home)) return [ok('home', `${home} will be made, private, when the guard first runs.`)]
  if (!process.getuid) return []
  const keys = readdirSync(home)
    .filter((name) => KEY_FILE.test(name))
    .map((name) => join(home, name))
  const faults = [...exposure('home', home, '700'), ...keys.flatMap((key) => exposure('key', key, '600'))]
  return faults.length > 0 ? faults : [ok('home', `${home} and its keys are private.`)]
}

async function examineConfig({ home }: Surroundings): Promise<Finding[]> {
  const { mode, taintGate } = await loadConfig(home)
  const file = join(home, 'config.json')
  if (mode === 'never')
    return [
      warn('config', 'The guard is on trial: it records, and never asks or confines.', `Remove "mode" from ${file}.`),
    ]
  if (taintGate === false)
    return [warn('config', 'Reading external content restricts nothing.', `Remove "taintGate" from ${file}.`)]
  return [ok('config', 'The config is valid.')]
}

const examineSandbox = (): Promise<Finding[]> =>
  probeSandbox().then(
    () => [ok('sandbox', 'A command ran in the sandbox.')],
    (error) => [
      warn(
        'sandbox',
        'No sandbox works, so a tainted session asks before each script or test run.',
        hintOf(error) ?? messageOf(error),
      ),
    ],
  )

/** A check that cannot be made has failed. */
async function attempt(check: string, examine: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await examine()
  } catch (error) {
    return [fail(check, messageOf(error), hintOf(error) ?? 'Put that right, then run doctor again.')]
  }
}

async function examineGuard(where: Surroundings): Promise<Finding[]> {
  const home = await attempt('home', () => examineHome(where))
  const config = await attempt('config', () => examineConfig(where))
  // Both of the others follow the config, and would only repeat its fault.
  if (config.some(({ status }) => status === 'fail')) return [...home, ...config]
  const model = await attempt('model', () => examineModel(where))
  return [...home, ...config, ...model, ...(await attempt('receipts', () => examineReceipts(where)))]
}

export async function examine(where: Surroundings): Promise<Finding[]> {
  // The system guard's own user runs no agent.
  if (where.home === SYSTEM.home) return examineGuard(where)
  // First, since the server that a host's check starts would mend the home's mode.
  const own = systemSocket()
    ? await attempt('system', () => examineSystem(where))
    : [...(await examineGuard(where)), ...(await examineSandbox())]
  const hosts: Finding[] = []
  for (const [name, load] of Object.entries(HOSTS))
    hosts.push(...(await attempt(name, async () => (await load()).examine(where, hosts))))
  const names = Object.keys(HOSTS).join('|')
  return [
    ...own,
    ...(hosts.length > 0
      ? hosts
      : [fail('hosts', 'No agent host is set up, so nothing is guarded.', `glovebox setup ${names}`)]),
  ]
}
