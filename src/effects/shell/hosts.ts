import { words } from './marks.ts'

const LOOPBACK_NAMES = new Set(words('localhost 0.0.0.0 ::1 [::1]'))

export const isLoopback = (host: string): boolean =>
  LOOPBACK_NAMES.has(host) || /^(?:[\w-]+\.localhost|127(?:\.(?:1?\d?\d|2[0-4]\d|25[0-5])){3})$/.test(host)

/** The host in a URL, `user@host:path`, `host:port` or a bare name. */
export function hostOf(address: string): string {
  const [authority = ''] = address.replace(/^[a-z][\w+.:-]{0,32}:\/\//i, '').split(/[/?#]/, 1)
  const host = authority.slice(authority.lastIndexOf('@') + 1).toLowerCase()
  return host === '::1' ? host : host.startsWith('[') ? host.slice(0, host.indexOf(']') + 1) : host.replace(/:.*/s, '')
}

export const isUrl = (word: string): boolean => /^[a-z][\w+.:-]{0,32}:\/\//i.test(word)

/** To scp, rsync, tar and git, a colon before the first slash makes a path remote. */
export const isRemotePath = (word: string): boolean => /^[^/:]+:/.test(word)

/** The hosts of the URLs among some arguments, `--option=URL` included. */
export const hostsIn = (args: readonly string[]): string[] =>
  args
    .map((arg) => arg.replace(/^[\w.-]+[=@]/, ''))
    .filter(isUrl)
    .map(hostOf)
