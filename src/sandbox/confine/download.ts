import { spawn } from 'node:child_process'
import { closeSync, fstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, join, relative } from 'node:path'
import { text } from 'node:stream/consumers'
import { GloveboxError } from '../../errors.ts'
import { codeOf } from '../../files.ts'
import { excerpt } from '../../printable.ts'
import type { Install, Job } from './job.ts'
import { attend } from './launch.ts'
import { openExactly } from './open-exactly.ts'
import { trustedPath } from './programs.ts'

/** Each package manager then installs from its cache, and does not wait for a network that is not there. */
export const OFFLINE = {
  npm_config_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
  YARN_ENABLE_NETWORK: '0',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
  COMPOSER_DISABLE_NETWORK: '1',
  UV_OFFLINE: '1',
}

/** npm prepares a git dependency by running its scripts, in some versions despite `--ignore-scripts`. */
const NO_SCRIPTS = { npm_config_ignore_scripts: 'true', npm_config_script_shell: '/usr/bin/false' }

/** A cache that the user has moved in a settings file would not be the one that the sandbox shows. */
export const cacheSettings = (): NodeJS.ProcessEnv => ({
  npm_config_cache: process.env.npm_config_cache ?? process.env.NPM_CONFIG_CACHE ?? join(homedir(), '.npm'),
})

/** The bytes are read first and the time after, so they are the bytes that the time speaks for. */
function unchangedBytes(path: string, since: number): Buffer | undefined {
  let fd: number
  try {
    fd = openExactly(path)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    throw error
  }
  try {
    const bytes = readFileSync(fd)
    if (Math.floor(fstatSync(fd).ctimeMs) <= since) return bytes
    throw new GloveboxError('ERR_USAGE', `${excerpt(path, 200)} has changed, so nothing was downloaded.`)
  } finally {
    closeSync(fd)
  }
}

function copyInputs({ inputs }: Install, since: number, stage: string): string {
  const place = (path: string, bytes: Buffer | string) => {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, bytes)
  }
  for (const input of inputs) {
    const bytes = unchangedBytes(input, since)
    if (!bytes) continue
    const copy = join(stage, relative('/', input))
    place(copy, bytes)
    // Cargo refuses a manifest that has no source beside it.
    if (basename(input) === 'Cargo.toml') place(join(dirname(copy), 'src/lib.rs'), '')
  }
  return join(stage, dirname(inputs[0] ?? '/'))
}

/**
 * Fills the package manager's cache with what a lockfile pins. It works on copies in the guard's home, where no
 * confined process can change an input or add one. Gives the exit status, and shows the output of a failure.
 */
export async function download(install: Install, { home, workspace, since }: Job): Promise<number> {
  mkdirSync(join(home, 'confine'), { recursive: true, mode: 0o700 })
  const stage = mkdtempSync(join(home, 'confine', 'download-'))
  try {
    const [program = '', ...args] = install.download
    const child = spawn(program, args, {
      cwd: copyInputs(install, since, stage),
      env: { ...process.env, ...cacheSettings(), ...NO_SCRIPTS, PATH: trustedPath(workspace).join(delimiter) },
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    const [complaints, { status }] = await Promise.all([
      text(child.stderr),
      attend(child, (signal) => child.kill(signal)),
    ])
    if (status !== 0) process.stderr.write(complaints)
    return status
  } finally {
    rmSync(stage, { recursive: true, force: true })
  }
}
