import type { Call, Family, Handler } from '../call.ts'
import { hostOf, hostsIn, isRemotePath, isUrl } from '../hosts.ts'
import { baseName, DOWNLOADED, isLiteral } from '../marks.ts'
import { type OptionList, parseOptions } from '../options.ts'
import { always } from '../verbs.ts'
import { transplant } from './files.ts'
import { INTERACTIVE_SHELL } from './interpreters.ts'

/** Talks to the hosts among its operands. A name that is looked up has left the machine, whatever the answer. */
const contacts =
  (list: OptionList): Handler =>
  (call) => {
    const options = parseOptions(`* ${list}`, call.args)
    call.apply(options)
    call.contact(
      options.operands.filter((it) => !/^(?:\d{1,5}(?:-\d+)?|\+\w+|A|AAAA|MX|NS|TXT|CNAME|ANY)$/.test(it)).map(hostOf),
    )
    call.prints = DOWNLOADED
  }

function netcat(call: Call): void {
  const options = parseOptions('* -pwiqsxXec= --exec= --sh-exec=', call.args)
  const relaysShell = call.findings.acts.some(({ rule }) => rule === INTERACTIVE_SHELL)
  if (relaysShell || options.has('-e', '-c', '--exec', '--sh-exec')) call.act('critical', 'a shell for a remote party')
  if (options.has('-U')) call.opaque()
  else if (options.has('-x')) call.send()
  else contacts('-pwiqs=')(call)
}

function ssh(call: Call): void {
  if (call.args.join(' ') === '-V') return
  const [destination = ''] = parseOptions('* + -BbcDEeFIiJLlmOopQRSWw=', call.args).operands
  call.send([hostOf(destination)])
  call.prints = DOWNLOADED
}

/** `scp` and `rsync` copy between folders, any of which may be on another machine. */
const copies =
  (list: OptionList): Handler =>
  (call) => {
    const options = parseOptions(list, call.args)
    call.apply(options)
    const sources = options.operands.slice(0, -1)
    const destination = options.operands.at(-1) ?? ''
    const remote = options.operands.filter(isRemotePath)
    if (remote.length > 0) call.send(remote.map(hostOf))
    else if (options.unlisted || !call.args.every(isLiteral)) call.opaque()
    for (const source of sources.filter((it) => !isRemotePath(it))) {
      call.read(source, {})
      if (options.has('--remove-source-files')) call.remove(source)
    }
    if (options.has('-n', '--dry-run') && call.name === 'rsync') return
    if (options.given.some(({ name }) => name.startsWith('--del'))) call.act('destroy', 'rsync --delete')
    if (isRemotePath(destination)) return
    for (const source of sources) {
      // A source that ends in a slash stands for its contents.
      const inside = source.endsWith('/') ? destination : `${destination}/${baseName(source)}`
      call.edit(destination)
      if (isRemotePath(source)) call.edit(inside)
      else transplant(call, source, inside)
    }
  }

function openssl(call: Call): void {
  const after = (...names: string[]) => call.args.filter((_, at) => names.includes(call.args[at - 1] ?? ''))
  for (const file of after('-in')) call.read(file)
  for (const file of after('-out', '-keyout')) call.write(file)
  if (/^(?:s_client|s_time|s_server|ocsp|cmp)$/.test(call.args[0] ?? ''))
    call.contact(after('-connect', '-host', '-url', '-proxy').map(hostOf))
  else if (!/^(?:version|rand -(?:hex|base64) \d+)$/.test(call.args.join(' '))) call.runner()
}

/** A browser fetches with the user's cookies, and anything else that is opened runs outside any sandbox. */
function open(call: Call): void {
  if (call.args.some(isUrl)) call.contact(hostsIn(call.args))
  call.opaque()
}

function socat(call: Call): void {
  const hosts = call.args.flatMap(
    (arg) => /^(?:tcp|udp|ssl|openssl|socks|proxy|sctp)[\w-]*:([^:,]+)/i.exec(arg)?.[1] ?? [],
  )
  if (hosts.length > 0) call.contact(hosts)
  if (hosts.length > 0 && call.args.some((arg) => /^(?:exec|system):/i.test(arg)))
    call.act('critical', 'a shell for a remote party')
  call.opaque()
}

export const network: Family = {
  'ping ping6 traceroute tracepath mtr arping': contacts('-cwWistmp='),
  'dig host nslookup drill delv kdig whois finger resolvectl dscacheutil': contacts('-tpc= -f<'),
  getent: (call) => {
    if (/^(?:passwd|group|services|protocols)$/.test(call.args[0] ?? '')) return
    call.contact(call.args.slice(1))
  },
  'nc ncat netcat': netcat,
  'telnet ftp sftp tftp lftp smbclient nmap aria2c axel lynx w3m links elinks grpcurl websocat wscat ab wrk hey':
    contacts('-pncdtP='),
  'ssh mosh autossh ssh-copy-id ssh-keyscan rsh': ssh,
  scp: copies('-rpqvC346 -Pilc= -oFJS!'),
  rsync:
    copies(`-avzrlptgoDhPnucqi --archive --verbose --compress --recursive --progress --dry-run --update --checksum --stats
    --delete --remove-source-files --exclude= --include= -e! --rsh! --rsync-path!`),
  socat,
  openssl,
  'open xdg-open start firefox chromium google-chrome': open,
  'mail mailx sendmail mutt msmtp swaks ngrok cloudflared lt tailscale croc wormhole yt-dlp lp lpr smtplib':
    always('send'),
  logger: (call) => (parseOptions('* --server=', call.args).has('-n', '--server') ? call.send() : call.unproven()),
}
