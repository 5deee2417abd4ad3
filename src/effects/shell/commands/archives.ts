import type { Call, Family } from '../call.ts'
import { hostOf, isRemotePath } from '../hosts.ts'
import { isUnknown } from '../marks.ts'
import { parseOptions } from '../options.ts'

/** An archive chooses the names of its members, links and steering files among them, so unpacking is confined. */
function unpack(call: Call, folder: string, members: readonly string[] = []): void {
  call.unproven()
  call.edit(folder)
  for (const member of members) call.edit(`${folder}/${member}`)
}

/** In `tar czf out.tgz`, the letters have no dash, and take their values in turn from the words that follow. */
function withDashes([first = '', ...rest]: readonly string[]): string[] {
  if (!/^[A-Za-z]+$/.test(first)) return [first, ...rest]
  const options = [...first].flatMap((letter) =>
    'fCTXIFbg'.includes(letter) ? [`-${letter}`, rest.shift() ?? ''] : `-${letter}`,
  )
  return [...options, ...rest]
}

function tar(call: Call): void {
  const options = call.parse(
    `-cxtruzjJavpOkm --create --extract --list --append --update --gzip --bzip2 --xz --zstd --auto-compress --verbose
    --to-stdout --exclude-vcs --no-same-owner --wildcards --totals --remove-files -fC= --file= --directory= --exclude=
    --strip-components= -X< --exclude-from< -TIF! --files-from! --use-compress-program! --to-command! --rsh-command!
    --checkpoint-action! --info-script! --new-volume-script!`,
    withDashes(call.args),
  )
  const packs = options.has('-c', '-r', '-u', '--create', '--append', '--update')
  for (const archive of options.values('-f', '--file')) {
    if (isRemotePath(archive)) call.send([hostOf(archive)])
    else if (isUnknown(archive)) call.unproven()
    else if (!packs) call.read(archive)
    else if (archive !== '-') call.write(archive)
  }
  const folders = options.values('-C', '--directory')
  if (options.has('-x', '--extract') && !options.has('-O', '--to-stdout'))
    unpack(call, folders.at(-1) ?? '.', options.operands)
  if (!packs) return
  if (folders.length > 1) call.unproven()
  call.enter(folders[0])
  for (const path of options.operands) {
    call.read(path, {})
    if (options.has('--remove-files')) call.remove(path)
  }
}

function zip(call: Call): void {
  const options = call.parse('-rqjyuvm0123456789X -xi=')
  const [archive, ...paths] = options.operands
  if (archive !== undefined && archive !== '-') call.write(archive)
  for (const path of paths) {
    call.read(path, {})
    if (options.has('-m')) call.remove(path)
  }
}

function unzip(call: Call): void {
  const options = call.parse('-lptvqonjZ1 -dx=')
  const [archive = '', ...members] = options.operands
  call.read(archive)
  // After the archive's name, `-l` is the name of a member.
  if (!/^-q*[lptvZ]/.test(call.args[0] ?? '') || call.args.some((arg) => /^-.*-/.test(arg))) {
    unpack(call, options.value('-d') ?? '.', members)
  }
}

const SUFFIXES: Record<string, string> = { gzip: '.gz', bzip2: '.bz2', xz: '.xz', zstd: '.zst' }

/** Replaces each file with its packed or unpacked form. */
function compress(call: Call): void {
  const options = call.parse(
    '-cdfklqtvn0123456789 --stdout --decompress --force --keep --list --test --best --fast -T= -o>',
  )
  const suffix = SUFFIXES[call.name]
  for (const file of options.operands) {
    call.read(file)
    if (options.has('-c', '--stdout', '-l', '--list', '-t', '--test')) continue
    call.edit(file)
    call.edit(suffix && !options.has('-d', '--decompress') ? file + suffix : file.replace(/\.\w+$/, ''))
  }
}

export const archives: Family = {
  'tar gtar bsdtar': tar,
  zip,
  unzip,
  zipinfo: (call) => call.read(call.parse('*').operands[0] ?? '-'),
  'gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd': compress,
  '7z 7za unrar cpio ar': (call) => {
    call.runner()
    for (const operand of parseOptions('*', call.args).operands.slice(1)) call.read(operand)
  },
}
