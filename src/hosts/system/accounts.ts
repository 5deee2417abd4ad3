import { spawnSync } from 'node:child_process'
import { GloveboxError } from '../../errors.ts'
import { excerpt } from '../../printable.ts'

export interface Account {
  name: string
  uid: number
  gid: number
  home: string
  groups: string[]
}

/** Root runs these, so they are never looked for on the caller's PATH. */
const SYSTEM_ONLY = { encoding: 'utf8', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } } as const

export function run(program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, SYSTEM_ONLY)
  if (status === 0) return stdout.trim()
  throw new GloveboxError('ERR_SETUP', `${program} failed: ${excerpt(error?.message ?? stderr.trim(), 300)}`, {
    hint: 'Put that right and run setup again. It goes on where it stopped.',
  })
}

export function accountOf(user: string): Account | undefined {
  const { status, stdout } = spawnSync('getent', ['passwd', '--', user], SYSTEM_ONLY)
  if (status !== 0) return undefined
  const [name = '', , uid, gid, , home = ''] = stdout.trim().split(':')
  return { name, uid: Number(uid), gid: Number(gid), home, groups: run('id', '-Gn', '--', name).split(' ') }
}
