import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { probeSandbox } from '../../src/sandbox/confine/confine.ts'
import { groupsFolder } from '../../src/sandbox/confine/job.ts'
import { stopKeeper } from '../../src/sandbox/confine/keeper-link.ts'
import { missing } from '../support/needs.ts'

export async function noBubblewrap(): Promise<boolean> {
  const works =
    process.platform === 'linux' &&
    (await probeSandbox().then(
      () => true,
      () => false,
    ))
  return missing(works, 'bubblewrap', 'apt install bubblewrap, on a Linux that allows user namespaces')
}

export async function stopKeepers(home: string) {
  const groups = groupsFolder(home)
  for (const name of existsSync(groups) ? readdirSync(groups) : []) await stopKeeper(join(groups, name))
}

export async function until(holds: () => unknown) {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`Still false: ${holds}`)
  }
}
