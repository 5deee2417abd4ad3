import { execFile, execFileSync } from 'node:child_process'
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import pg from 'pg'
import { missing, onPath } from './needs.ts'

const DEBIAN = '/usr/lib/postgresql'

const initdb =
  onPath('initdb') ??
  (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
    .map((version) => join(DEBIAN, version, 'bin/initdb'))
    .findLast((file) => existsSync(file))

export const noPostgres = () => missing(initdb, 'PostgreSQL', 'apt install postgresql, or put its initdb on the PATH')

export type Cluster = Awaited<ReturnType<typeof startPostgres>>

/** A cluster of its own in a temporary folder, reached by a socket there. PostgreSQL refuses to run as root. */
export async function startPostgres() {
  const bin = dirname(realpathSync(initdb ?? 'initdb'))
  const folder = mkdtempSync('/tmp/glovebox-pg-')
  const data = join(folder, 'data')
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody']))
  const user = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined
  if (user) chownSync(folder, user.uid, user.gid)

  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), ['-D', data, ...args], { cwd: folder, env: { LC_ALL: 'C' }, ...user })
  const start = () => run('pg_ctl', 'start', '-l', join(folder, 'log'), '-o', `-k ${folder} -c listen_addresses=`)
  /** With no checkpoint, so that the next start has to recover from the write-ahead log. */
  const crash = () => run('pg_ctl', 'stop', '-m', 'immediate')
  const urlOf = (database: string) => `postgres://glovebox@localhost:5432/${database}?host=${folder}`

  await run('initdb', '--username=glovebox', '--auth=trust', '--encoding=UTF8', '--no-sync')
  await start()
  let databases = 0
  return {
    start,
    crash,
    /** The cluster's processes, on Linux. */
    pids() {
      const pid = Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10)
      const children = `/proc/${pid}/task/${pid}/children`
      return existsSync(children) ? [pid, ...readFileSync(children, 'utf8').trim().split(' ').map(Number)] : []
    },
    /** The URL of a new, empty database. */
    async newDatabase() {
      const name = `test_${++databases}`
      const client = new pg.Client(urlOf('postgres'))
      await client.connect()
      await client.query(`CREATE DATABASE ${name}`)
      await client.end()
      return urlOf(name)
    },
    async remove() {
      await crash().catch(() => {})
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}
