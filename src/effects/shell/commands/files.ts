import { dirname } from 'node:path/posix'
import { peek } from '../../path-resolve.ts'
import { isInside, workspaceOf, zoneHeldBy } from '../../paths.ts'
import type { Call, Family, Handler } from '../call.ts'
import { BELOW, baseName, blurred, isLiteral, isUnknown, LOOSE, UNKNOWN } from '../marks.ts'
import { type OptionList, type Options, parseOptions } from '../options.ts'

const each =
  (list: OptionList, verb: 'write' | 'remove'): Handler =>
  (call) => {
    for (const operand of call.parse(list).operands) call[verb](operand)
  }

/** The paths at which a source may end up. A destination that is a folder keeps the source's name. */
function destinations(call: Call, source: string, destination: string, isFolder: boolean): string[] {
  const inside = `${destination}/${baseName(source.replace(/(?<!\/)\/+$/, ''))}`
  if (isFolder || /(?:^|\/)\.{0,2}$/.test(destination)) return [inside]
  const { written, places } = call.findings
  const [own] = call.targets(destination, false)
  // The link that this very command makes is not yet there to be followed.
  const makesLink = call.name === 'ln' && call.findings.links.get(own?.file.path ?? '') === source
  return call
    .targets(destination)
    .slice(0, makesLink ? 1 : undefined)
    .flatMap(({ file: { path } }) => {
      if (written.has(path) || zoneHeldBy(path, places)) return [destination, inside]
      return [peek(path)?.isDirectory() ? inside : destination]
    })
}

/** Pairs each source of `cp`, `mv`, `ln` or `install` with where it goes. */
function transfers(call: Call, options: Options): [source: string, destination: string][] {
  const folder = options.value('-t', '--target-directory')
  const sources = [...options.operands]
  const destination = folder ?? (sources.length > 1 ? sources.pop() : undefined) ?? '.'
  const exact = options.has('-T', '--no-target-directory')
  return sources.flatMap((source) => {
    const paths = exact
      ? [destination]
      : destinations(call, source, destination, folder !== undefined || sources.length > 1)
    // With `-n`, a link to a folder is itself replaced.
    if (call.name === 'ln' && options.has('-n', '--no-dereference')) paths.push(destination)
    return [...new Set(paths)].map((path): [string, string] => [source, path])
  })
}

/** The destination takes on all that the source holds: protected files, and links. */
export function transplant(call: Call, source: string, destination: string, creates = true): void {
  const { copies, links } = call.findings
  for (const { file } of call.targets(source, false)) {
    call.editTree(destination, { from: file.path, creates })
    for (const { file: copy } of call.targets(destination, false)) {
      copies.set(copy.path, file.path)
      // Merging into a folder writes through any link that is already in it.
      const merges = peek(`${copy.path}/.`) || [...links.keys()].some((it) => isInside(it, copy.path))
      if (merges && creates) call.unproven()
    }
  }
}

const TARGET = '-T --no-target-directory -t= --target-directory='

function copy(call: Call): void {
  const options =
    call.parse(`-rRafinpuvPLHdc --recursive --archive --force --no-clobber --preserve --no-preserve= --update
    --verbose --dereference --no-dereference --reflink ${TARGET}`)
  const whole = options.has('-r', '-R', '-a', '-P', '-d', '--recursive', '--archive', '--no-dereference')
  for (const [source, destination] of transfers(call, options)) {
    call.read(source, whole ? {} : undefined)
    call[source === '/dev/null' ? 'wipe' : 'write'](destination)
    if (whole) transplant(call, source, destination)
  }
}

export function move(call: Call, args = call.args): void {
  const options = call.parse(`-finuvk --force --no-clobber --update --verbose ${TARGET}`, args)
  if (options.operands.length === 1 && !options.has('-t', '--target-directory')) call.unproven()
  for (const [source, destination] of transfers(call, options)) {
    const leaves = call
      .targets(destination)
      .some(({ file, known }) => known !== 'unknown' && !workspaceOf(file.path, call.findings.places))
    if (leaves) call.remove(source)
    else call.editTree(source)
    // Under a new name, it would no longer be known for what it is.
    for (const { file } of call.targets(source, false)) {
      if (file.external || file.secret) call.findings.add({ kind: 'read', file, rule: call.rule })
    }
    transplant(call, source, destination, false)
  }
}

function link(call: Call): void {
  const options = call.parse(`-sfnvir --symbolic --force --no-dereference --verbose --relative ${TARGET}`)
  for (const [source, destination] of transfers(call, options)) {
    call.edit(destination, { follow: false })
    if (!options.has('-s', '--symbolic')) {
      // A hard link is the same file under a name that says nothing about it.
      call.read(source)
      call.edit(source)
      continue
    }
    if (!isLiteral(source)) call.unproven()
    for (const { file } of call.targets(destination, false)) {
      const target = options.has('-r', '--relative') ? (call.absolute(source)[0] ?? source) : source
      if (call.findings.links.has(file.path) && call.findings.links.get(file.path) !== target) call.unproven()
      call.findings.links.set(file.path, target)
      const [reached] = call.targets(target.startsWith('/') ? target : `${dirname(file.path)}/${target}`)
      if (reached?.file.zone === 'guard') call.act('guard', "a link to a guard's file")
    }
  }
}

function install(call: Call): void {
  const options = call.parse(`-cCdDpv --directory -m= --mode= ${TARGET}`)
  if (options.has('-d', '--directory')) for (const folder of options.operands) call.write(folder)
  else {
    for (const [source, destination] of transfers(call, options)) {
      call.read(source)
      call.write(destination)
    }
  }
}

function makeTemporary(call: Call): void {
  const options = call.parse('-dqt --directory --quiet --tmpdir? --suffix= -p=')
  const [template] = options.operands
  const folder = options.value('-p', '--tmpdir')
  const scratch = call.findings.places.scratch[0] ?? '/tmp'
  const inScratch = !folder && (template === undefined || options.has('-t', '--tmpdir'))
  const path = `${inScratch ? `${scratch}/` : folder ? `${folder}/` : ''}${template ?? 'tmp.XXXXXXXXXX'}`
  call.write(path)
  // If it failed it would print nothing, and `$dir/etc` would be `/etc`.
  const sure = (inScratch || dirname(path) === '/tmp') && /^(?:\/tmp\/)?[\w.-]{0,64}XXX$/.test(template ?? 'XXX')
  if (!sure || options.has('--suffix') || (inScratch && template?.includes('/')) || options.operands.length > 1) return
  call.prints = path
}

/** The first operand is a mode or an owner, and a mode such as `-x` looks like an option. */
function changeMode(call: Call): void {
  const options = call.parse('-Rfvch --recursive --verbose --changes -rwxX')
  const operands = options.has('-r', '-w', '-x', '-X') ? options.operands : options.operands.slice(1)
  for (const operand of operands) {
    call.edit(operand, { inPlace: true })
    if (!options.has('-R', '--recursive')) continue
    // The sandbox keeps the protected files in the folder as they are.
    call.unproven()
    for (const { file } of call.targets(operand)) call.checkScope(file)
  }
  if (call.name !== 'chmod' || /[+=][rwxX]*s|^[2-7][0-7]{3}$/.test(options.operands[0] ?? '')) call.unproven()
}

function dd(call: Call): void {
  const wipes = call.args.some((arg) => /^if=\/dev\/(?:zero|null|u?random)$/.test(arg))
  for (const arg of call.args) {
    if (arg.startsWith('if=')) call.read(arg.slice(3))
    else if (arg.startsWith('of=')) call[wipes ? 'wipe' : 'write'](arg.slice(3))
    if (!/^[a-z]+=/.test(arg) || arg.includes(LOOSE)) call.unproven()
  }
}

function list(call: Call): void {
  const options = call.parse('* -IwT= --ignore= --hide= --width=')
  const folders = options.operands.length > 0 ? options.operands : ['.']
  for (const folder of folders) {
    if (options.has('-R', '--recursive')) call.read(folder, { namesOnly: true, enters: () => true })
    else call.list(folder)
  }
  const plain = options.given.every(({ name }) => '-1 -t -r -S'.includes(name))
  if (plain && folders.every((it) => isLiteral(it) && !it.startsWith('/') && !it.includes('..')))
    call.prints = `./${BELOW}`
}

function tree(call: Call): void {
  const options = call.parse(
    '-adfipsughDFCnJrtvxq --dirsfirst --noreport --prune --gitignore --du -LPI= --charset= --filelimit= -o>',
  )
  const enters = (name: string) => !options.has('--gitignore') && !options.values('-I').join().includes(name)
  for (const folder of options.operands.length > 0 ? options.operands : ['.'])
    call.read(folder, { namesOnly: true, enters })
}

/** Prints facts about files, and nothing that is in them. */
const inspects: Handler = (call) => {
  for (const file of parseOptions('* --files0-from= -X= --exclude-from=', call.args).values('--files0-from'))
    call.read(file)
}

const transformsName =
  (change: (path: string) => string): Handler =>
  (call) => {
    const [path = '', ...more] = call.args
    const sure = more.length === 0 && isLiteral(path) && /^[^-]/.test(path) && !path.endsWith('/')
    call.prints = sure ? change(path) : isUnknown(path) ? blurred(path) : UNKNOWN
  }

export const files: Family = {
  'ls dir vdir exa eza lsd': list,
  tree,
  'stat du df realpath readlink pathchk lsattr getfacl': inspects,
  basename: transformsName(baseName),
  dirname: transformsName(dirname),
  file: (call) => {
    for (const operand of call.parse('-biIkLhsN --brief --mime --mime-type --mime-encoding').operands)
      call.list(operand)
  },
  cp: copy,
  mv: (call) => move(call),
  ln: link,
  install,
  mkdir: each('-pv --parents --verbose -m= --mode=', 'write'),
  mktemp: makeTemporary,
  touch: each('-acm --no-create -dtr= --date= --reference=', 'write'),
  tee: (call) => {
    each('-aip --append --ignore-interrupts', 'write')(call)
    call.prints = call.stdin
  },
  'rm unlink': each('*', 'remove'),
  // These may expand patterns themselves.
  'trash trash-put srm rimraf': (call) => {
    each('*', 'remove')(call)
    call.unproven()
  },
  // It refuses a folder that holds anything.
  rmdir: (call) => {
    for (const operand of call.parse('-pv --parents --ignore-fail-on-non-empty').operands) call.edit(operand)
  },
  // These destroy the content, through a link too.
  'shred truncate': (call) => {
    for (const operand of call.parse('* -nsr= --size= --iterations= --reference=').operands) {
      call.edit(operand)
      call.remove(operand)
    }
  },
  'chmod chown chgrp': changeMode,
  dd,
  'vi vim nvim nano emacs ed ex code sponge dos2unix unix2dos rename sd chattr setfacl': (call) => {
    call.opaque()
    for (const operand of parseOptions('* -c=', call.args).operands) if (/^[^+]/.test(operand)) call.edit(operand)
  },
  patch: (call) => {
    // The files that it changes are named in the patch.
    const [original] = parseOptions('* -pido=', call.args).operands
    if (original) call.edit(original)
    checkPatch(call)
  },
}

/** A patch may touch any file, so it is confined. Those that a visible one names are reported too. */
export function checkPatch(call: Call): void {
  call.unproven()
  for (const [, path = ''] of call.stdin.matchAll(/^\+\+\+ (?:b\/)?([^\t\n]+)/gm)) call.edit(path)
}
