import { accessSync, constants } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../errors.ts'
import { packageVersion } from '../../install.ts'
import { Link } from '../../server/link.ts'
import { toWire } from '../../server/protocol.ts'
import { SYSTEM } from '../../server/system.ts'
import { type Finding, fail, ok, type Surroundings, warn } from '../setup/host.ts'
import { notRootsAlone } from './copy.ts'
import { NODE } from './unit.ts'

const SETUP = 'sudo glovebox setup --system'

async function examineService({ userHome, cwd }: Surroundings): Promise<Finding> {
  const [check, link] = ['system.service', new Link()]
  try {
    const { version } = await link.request('hello', {})
    const options = { host: 'claude-code', userHome, workspace: cwd }
    const call = { tool: 'Read', args: { file_path: join(userHome, 'glovebox-doctor') } }
    const { reasons } = await link.request('decide', { session: 'glovebox-doctor', options, call })
    const fault = reasons.find(({ code }) => code === 'guard-error')
    if (fault) return fail(check, `The system guard cannot judge this user's files. ${fault.message}`, SETUP)
    return version === packageVersion()
      ? ok(check, "The system guard answers, and can see this user's files.")
      : warn(check, `The system guard is version ${version}, and this is ${packageVersion()}.`, SETUP)
  } catch (error) {
    const { hint = '' } = toWire(error)
    const fix = hint.includes('EACCES') ? 'Log in again, to join its group.' : 'sudo systemctl restart glovebox'
    return fail(check, `Every call is refused. ${messageOf(error)} ${hint}`.trim(), fix)
  } finally {
    await link.close()
  }
}

function examineWalls(): Finding {
  const check = 'system.walls'
  const loose = [NODE, join(SYSTEM.program, 'dist'), SYSTEM.unit, SYSTEM.agents].map(notRootsAlone).find(Boolean)
  if (loose)
    return fail(
      check,
      `A user other than root can change ${loose}.`,
      `sudo chown root ${loose}; sudo chmod go-w ${loose}`,
    )
  try {
    accessSync(SYSTEM.home, constants.X_OK)
    return fail(check, `This user can enter ${SYSTEM.home}.`, `sudo chmod 700 ${SYSTEM.home}`)
  } catch {
    return ok(check, "This user can reach neither the guard's keys nor its policy, and cannot change its program.")
  }
}

/** What a user who is under the system guard can prove of it. */
export const examineSystem = async (where: Surroundings): Promise<Finding[]> => [
  await examineService(where),
  examineWalls(),
  warn(
    'system.state',
    'Its config, model and receipts cannot be checked by this user.',
    `sudo ${SYSTEM.operator} doctor`,
  ),
]
