import type { Call, Family, Handler } from '../call.ts'
import { NUMBER, UNKNOWN } from '../marks.ts'
import { checkCode } from '../mentions.ts'
import { type OptionList, parseOptions } from '../options.ts'
import { always, verbs } from '../verbs.ts'
import { runsFrom } from './wrappers.ts'

/** Harmless with these options and no operand. With one, `hostname` sets the name. */
const reports =
  (list: OptionList): Handler =>
  (call) => {
    if (call.parse(list).operands.length > 0) call.opaque()
  }

function date(call: Call): void {
  const options = call.parse(
    '-uRj --utc --rfc-email --iso-8601? --rfc-3339= -I? -drv= --date= --reference= -f< --file<',
  )
  const [format = '', ...more] = options.operands
  if (more.length > 0 || !/^(?:\+|$)/.test(format)) call.opaque()
  else if (options.given.length === 0 && /^\+(?:%[YmdHMSsNFjy]|[-_T.])+$/.test(format) && format[1] === '%') {
    call.prints = format.slice(1).replaceAll('%F', '%Y-%m-%d').replace(/%./g, NUMBER)
  }
}

const namesGuard = ({ args }: Call) => args.some((arg) => /glovebox/i.test(arg))

/** A confined command sees only its own session's processes, so it can stop its dev server and nothing else. */
function kill(call: Call): void {
  if (namesGuard(call)) call.act('guard', 'stopping the guard')
  if (call.name === 'kill' && call.args.length > 1 && /^-?1$/.test(call.args.at(-1) ?? ''))
    call.act('critical', 'kill of every process')
  if (call.name === 'killall' || (call.name === 'pkill' && parseOptions('*', call.args).has('-u', '-U')))
    call.act('destroy')
  call.unproven()
}

const services = verbs({
  global: '--user --no-pager',
  options: '-alq --all --failed --full -tp= --type= --state= --property= -H! --host!',
  rows: [
    ['none', 'status|is-active|is-enabled|is-failed|list-units|list-timers|list-unit-files|list, $'],
    ['critical', 'poweroff|reboot|halt|kexec|rescue|emergency'],
    ['destroy', '... stop|kill|disable|mask|unload|bootout|remove'],
    ['steer', '... enable|start|restart|link|edit|set-environment|load|bootstrap|submit|setenv'],
  ],
  otherwise: 'opaque',
})

/** A tool that can wipe a disk, unless it is only asked to list. */
const disks: Handler = (call) => {
  const lists = call.args.some((arg) => /^(?:-l|--list|list|print|info|status|--help)$/.test(arg))
  if (lists) call.opaque()
  else call.act('critical')
}

export const system: Family = {
  [`whoami id groups uname uptime nproc free sleep tty locale getconf logname users who w lscpu lsblk sw_vers vm_stat
    lsb_release uuidgen clear tput sync`]: () => {},
  'which whereis': (call) => {
    call.prints = `${UNKNOWN}/${call.args.at(-1) ?? ''}`
  },
  // What it was asked for goes with its answer, so that `kill $(pgrep glovebox)` shows whom it stops.
  'pgrep pidof': (call) => {
    call.prints = UNKNOWN + (namesGuard(call) ? 'glovebox' : '')
  },
  ps: (call) => {
    // BSD's `e` adds each process's environment.
    if (call.args.some((arg, at) => (at === 0 && /^[a-z]*e/.test(arg)) || /^-[a-z]*E/.test(arg))) call.act('reveal')
  },
  printenv: always('reveal'),
  date,
  hostname: reports('-sfdiI'),
  top: reports('-bcH -ndlop='),
  netstat: reports('-tulnpaervs'),
  ss: reports('-tulnpaxseH46'),
  lsof: (call) => {
    // An address after `@` is looked up.
    if (call.args.some((arg) => arg.includes('@'))) call.send()
    if (call.args.some((arg) => /^[-+]\w*D/.test(arg)) || parseOptions('-x!', call.args).computed) call.unproven()
  },
  'ifconfig ip mount sysctl dmesg journalctl man nvidia-smi ldd': (call) => {
    if (/^(?:|-a|a|addr|r|route|link)(?: show)?$/.test(call.args.join(' '))) return
    if (call.args.some((arg) => /^(?:-w|add|del|flush|set|down|--vacuum.*)$/.test(arg))) call.act('steer')
    call.opaque()
  },
  'kill pkill killall fuser': kill,
  'systemctl service launchctl pm2 supervisorctl': (call) => {
    if (namesGuard(call)) call.act('guard', 'stopping the guard')
    if (call.name === 'pm2' || call.name === 'supervisorctl') call.opaque()
    else services(call)
  },
  crontab: (call) => {
    if (call.args.join(' ') === '-l') return
    call.act(call.args.includes('-r') ? 'destroy' : 'steer')
    checkCode(call.stdin, call)
  },
  [`at batch systemd-run schtasks useradd adduser usermod groupadd passwd chpasswd chsh visudo iptables ip6tables nft ufw
    firewall-cmd pfctl modprobe insmod setcap update-alternatives update-ca-certificates ssh-add spctl csrutil`]:
    always('steer'),
  'direnv defaults': verbs({
    rows: [
      ['steer', 'allow|permit|write|delete|import'],
      [(call) => runsFrom(call, 2), 'exec'],
    ],
    otherwise: 'opaque',
  }),
  gio: verbs({ rows: [[(call, paths) => call.exec(['trash', ...paths]), 'trash|remove']], otherwise: 'opaque' }),
  'userdel deluser groupdel umount swapoff': always('destroy'),
  'shutdown reboot halt poweroff init telinit killall5': always('critical'),
  'mkfs mke2fs mkswap wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted lvremove vgremove pvremove': disks,
  'diskutil cryptsetup zpool zfs': verbs({
    rows: [['critical', '... erase*|zeroDisk|secureErase|partitionDisk|reformat|luksFormat|luksErase|destroy']],
    otherwise: 'opaque',
  }),
  'security secret-tool keyctl pbpaste xclip xsel wl-paste': always('reveal', 'opaque'),
  gpg: verbs({
    rows: [
      ['send', '--send-keys|--recv-keys|--search-keys|--fetch-keys|--keyserver'],
      ['destroy', '--delete-secret-keys|--delete-keys|--delete-secret-key'],
      [['reveal', 'opaque'], '--export-secret-keys|-d|--decrypt'],
    ],
    otherwise: 'opaque',
  }),
}
