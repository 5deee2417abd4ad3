import type { Call, Family } from '../call.ts'
import { BELOW, blurred, isLiteral, LOOSE, mayBeOption, UNKNOWN, words } from '../marks.ts'

/** The parts of a `find` expression that only test or print, with how many words follow each. */
const PRIMARIES = new Map([
  ...words(`( ) ! , -a -and -o -or -not -true -false -empty -readable -writable -executable -nouser -nogroup -depth -xdev
    -mount -daystart -noleaf -prune -quit -print -print0 -ls`).map((name) => [name, 0] as const),
  ...words(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size
    -perm -user -group -uid -gid -links -inum -samefile -fstype -maxdepth -mindepth -mtime -atime -ctime -mmin -amin
    -cmin -newer -anewer -cnewer -newermt -newerct -newerat -printf`).map((name) => [name, 1] as const),
])
const RUNS = new Set(words('-exec -execdir -ok -okdir'))
const WRITES = new Set(words('-fprint -fprint0 -fprintf -fls'))
const NARROWS = /^-(?:i?name|i?path|i?regex|[mac](?:time|min)|newer|empty|size|user)/

/** One word that stands for whatever is found below these folders. */
export function foundBelow(roots: readonly string[]): string {
  if (roots.length === 1 && isLiteral(roots[0] ?? '')) return `${roots[0]}/${BELOW}`
  return roots.every((root) => isLiteral(root) && !/^\/|\.\./.test(root)) ? `./${BELOW}` : UNKNOWN
}

function find(call: Call): void {
  const { args } = call
  let at = 0
  while (/^-[PEsx]$/.test(args[at] ?? '')) at++
  // Following links, it can arrive anywhere.
  if (/^-[LH]$/.test(args[at] ?? '')) {
    call.unproven()
    at++
  }
  const roots: string[] = []
  while (at < args.length && !/^[-(!]/.test(args[at] ?? '')) roots.push(args[at++] ?? '')
  if (roots.some(mayBeOption)) call.unproven()
  if (roots.length === 0) roots.push('.')

  const expression = args.slice(at)
  const name = expression.includes('-o') ? undefined : expression[expression.indexOf('-name') + 1 || -1]
  const exact = name !== undefined && !/[*?[]/.test(name) && !expression.some((it) => it === '!' || it === '-not')
  const found = roots.map((root) => `${root}/${BELOW}${exact ? `/${name}` : ''}`)
  const takesAll = !expression.some((it) => NARROWS.test(it))
  const handed = takesAll && !expression.includes('-type') ? [...found, ...roots] : found
  let printsPaths = !expression.includes('-printf') && !expression.includes('-ls')
  while (at < args.length) {
    const primary = args[at++] ?? ''
    if (RUNS.has(primary)) {
      const start = at
      while (at < args.length && args[at] !== ';' && !(args[at] === '+' && args[at - 1] === '{}')) at++
      const argv = args.slice(start, at++)
      // A computed word could be the `;` that ends the command, and `-execdir` runs it in folders that we cannot name.
      if (primary.endsWith('dir') || !argv.every(isLiteral)) call.unproven()
      for (const path of handed) call.exec(argv.map((word) => word.split('{}').join(path)))
      if (takesAll && /(?:^|\/)(?:rm|shred|unlink)$/.test(argv[0] ?? '')) {
        for (const { file } of roots.flatMap((root) => call.targets(root))) call.checkScope(file)
      }
      printsPaths = false
    } else if (primary === '-delete') {
      for (const path of takesAll ? roots : found) call.remove(path)
    } else if (WRITES.has(primary)) {
      call.write(args[at] ?? '')
      at += primary === '-fprintf' ? 2 : 1
    } else if (!PRIMARIES.has(primary)) call.opaque('find with an unknown option')
    else if (PRIMARIES.get(primary) === 1 && args[at++]?.includes(LOOSE)) call.unproven()
  }

  const shallow = expression[expression.indexOf('-maxdepth') + 1] === '1'
  const excludes = expression.some((it) => it === '-prune' || it === '-not' || it === '!')
  const enters = (folder: string) => !shallow && !(excludes && expression.some((it) => it.includes(folder)))
  for (const root of roots) call.read(root, { namesOnly: true, enters })
  call.prints = printsPaths ? foundBelow(roots) : blurred(call.prints)
}

function fd(call: Call): void {
  const split = call.args.findIndex((arg) => /^(?:-[xX]|--exec|--exec-batch)$/.test(arg))
  const options = call.parse(
    `-HIusigFap01l --hidden --no-ignore --glob --fixed-strings --full-path --absolute-path --print0 --color= -etdES=
    --extension= --type= --max-depth= --exclude= --size= --changed-within= --max-results=`,
    split < 0 ? call.args : call.args.slice(0, split),
  )
  const roots = options.operands.length > 1 ? options.operands.slice(1) : ['.']
  for (const root of roots) call.read(root, { namesOnly: true, enters: () => options.has('-I', '-u', '--no-ignore') })
  if (split < 0) call.prints = options.has('-l') ? UNKNOWN : foundBelow(roots)
  else {
    call.unproven()
    call.exec([...call.args.slice(split + 1), foundBelow(roots)])
  }
}

export const finders: Family = { 'find gfind': find, 'fd fdfind': fd }
