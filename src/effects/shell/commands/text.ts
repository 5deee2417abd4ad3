import type { Descent } from '../actor.ts'
import type { Call, Family, Handler } from '../call.ts'
import { BELOW, isArbitrary, isLiteral, LOOSE, NUMBER, UNKNOWN } from '../marks.ts'
import type { OptionList, Options } from '../options.ts'
import { awk } from './awk.ts'
import { foundBelow } from './find.ts'
import { sed } from './sed.ts'

function readAll(call: Call, list: OptionList): Options {
  const options = call.parse(list)
  for (const file of options.operands) call.read(file)
  return options
}

/** Reads its operands and prints something made of them. */
const reads =
  (list: OptionList): Handler =>
  (call) =>
    readAll(call, list)

/** Prints some of the lines that it is given, so a list of paths stays one. */
const selects =
  (list: OptionList): Handler =>
  (call) => {
    const options = readAll(call, list)
    if (options.operands.length === 0 && !options.has('-c', '--bytes')) keepPaths(call)
  }

function keepPaths(call: Call): void {
  if (call.stdin.includes(BELOW)) call.prints = call.stdin
}

/** Reads its first operand, and writes its second. */
function convert(call: Call, list: OptionList, args: readonly string[]): void {
  const [input, ...outputs] = call.parse(list, args).operands
  if (input !== undefined) call.read(input)
  for (const output of outputs) call.write(output)
  if (input?.includes(BELOW)) call.unproven()
}

function search(call: Call, options: Options, recursive: boolean, descent: Descent): void {
  const hasPattern = options.has('-e', '--regexp', '-f', '--file', '--files')
  const paths = options.operands.slice(hasPattern ? 0 : 1)
  // A pattern that is not quoted can bring files with it.
  if (!hasPattern && options.operands[0]?.includes(LOOSE)) call.read(UNKNOWN)
  if (paths.length === 0 && recursive) paths.push('.')
  for (const path of paths) call.read(path, recursive ? descent : undefined)
  if (options.has('-l', '-L', '--files-with-matches', '--files') && paths.length > 0) call.prints = foundBelow(paths)
  else if (options.operands.length === 1 && options.given.every(({ name }) => /^-[viEFwzZ]$/.test(name)))
    keepPaths(call)
}

function grep(call: Call): void {
  const options =
    call.parse(`* -emABCdD= --regexp= --max-count= --after-context= --before-context= --context= --include=
    --exclude= --exclude-dir= --directories= --label= --recursive --dereference-recursive -f< --file< --exclude-from<`)
  const recursive = options.has('-r', '-R', '--recursive', '--dereference-recursive', '-d', '--directories')
  const excluded = options.values('--exclude-dir')
  search(call, options, recursive, { enters: (name) => !excluded.includes(name), excluded })
}

function ripgrep(call: Call): void {
  const options = call.parse(`-iSsFwxvnNHIlcoqUPa0upbh. --ignore-case --smart-case --case-sensitive --fixed-strings
    --word-regexp --line-regexp --invert-match --line-number --no-line-number --with-filename --no-filename --files
    --files-with-matches --files-without-match --count --count-matches --only-matching --quiet --multiline
    --multiline-dotall --pcre2 --text --null --hidden --no-hidden --no-ignore --no-ignore-vcs --no-heading --heading
    --json --vimgrep --column --stats --trim --pretty --no-messages --type-list --version --help --passthru --no-config
    --max-columns-preview --no-ignore-parent --no-ignore-dot --no-require-git --crlf --binary --byte-offset --null-data
    --glob-case-insensitive --include-zero --one-file-system --line-buffered --no-unicode --context-separator=
    --path-separator= -egtTmABCMdrjE= --regexp= --glob= --iglob= --type= --type-not= --type-add= --max-count=
    --after-context= --before-context= --context= --max-columns= --max-depth= --max-filesize= --replace= --sort= --sortr=
    --color= --colors= --threads= --encoding= --engine= -f< --file< --ignore-file< --pre! --hostname-bin!`)
  const unrestricted = options.has('-u', '--no-ignore', '--no-ignore-vcs')
  search(call, options, true, {
    enters: () => unrestricted,
    skipsHidden: !options.has('-u', '-.', '--hidden', '-g', '--glob'),
  })
}

function jq(call: Call): void {
  // These take two words, which the option parser does not know how to do.
  const args = [...call.args]
  for (let at = 0; at < args.length; at++) {
    if (/^--(?:slurp|raw)file$/.test(args[at] ?? '')) call.read(args[at + 2] ?? '')
    if (/^--(?:arg|argjson|slurpfile|rawfile)$/.test(args[at] ?? '')) args.fill('-c', at, at + 3)
  }
  const options = call.parse('* --indent= -L= --from-file', args)
  const [filter = '', ...files] = options.operands
  if (options.has('-f', '--from-file')) call.read(filter)
  if (/(?<![.\w"])env\b|\$ENV/.test(filter)) call.act('reveal')
  if (/\b(?:import|include)\s*"/.test(filter)) call.unproven()
  if (!options.has('--args', '--jsonargs')) for (const file of files) call.read(file)
}

function yq(call: Call): void {
  const options = call.parse(
    '-rePCMNnyYji --inplace --in-place --prettyPrint --no-colors -opI= --output-format= --indent=',
  )
  const operands = options.operands.slice(/^(?:e|eval|ea|eval-all)$/.test(options.operands[0] ?? '') ? 1 : 0)
  const [filter = '', ...files] = operands
  if (/load|eval|system|env|import|include/i.test(filter.replace(/\.[A-Za-z_]\w*/g, '')) || isArbitrary(filter))
    call.unproven()
  for (const file of files.length > 0 ? files : operands.filter((it) => /\.(?:ya?ml|json)$/.test(it))) {
    call.read(file)
    if (options.has('-i', '--inplace', '--in-place')) call.edit(file)
  }
}

function diff(call: Call): void {
  const options = call.parse('* -UCxIWFLS= --exclude= --label= --recursive -X< --exclude-from< --from-file< --to-file<')
  const enters = (name: string) => !options.values('-x', '--exclude').includes(name)
  for (const path of options.operands) call.read(path, options.has('-r', '--recursive') ? { enters } : {})
}

function split(call: Call): void {
  const [input = '-', prefix = 'x'] = call.parse('-d --numeric-suffixes -lbnaC= --lines= --bytes= --filter!').operands
  call.read(input)
  call.write(`${prefix}aa`)
  // The names of the pieces are not known.
  call.unproven()
}

export const text: Family = {
  cat: (call) => {
    readAll(call, '*')
    if (call.args.length === 0) call.prints = call.stdin
  },
  'head tail': selects('* -ncs= --lines= --bytes= --pid='),
  sort: selects(`-bdfghiMnRrVcCmsuz --numeric-sort --human-numeric-sort --version-sort --general-numeric-sort --reverse
    --unique --stable --ignore-case --check --zero-terminated -ktS= --key= --field-separator= --buffer-size= --parallel=
    -o> --output> --compress-program!`),
  wc: (call) => {
    const options = readAll(call, '* --files0-from<')
    if (options.operands.length === 0 && options.given.length === 1 && /^-[lwcm]$/.test(call.args[0] ?? ''))
      call.prints = NUMBER
  },
  'tac rev nl sum cksum expand unexpand fold fmt pr tsort colrm strings od zcat bzcat xzcat comm cmp look': reads('*'),
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum md5': reads('*'),
  cut: reads('* -dfcb= --delimiter= --fields='),
  paste: reads('* -d='),
  join: reads('* -t='),
  column: reads('* -so='),
  hexdump: reads('* -ens= -f<'),
  'base64 base32 basenc': reads('-dD --decode --ignore-garbage --base64url --base16 -wb= --wrap= -i< -o>'),
  iconv: reads('-cs -ft= --from-code= --to-code= -o> --output>'),
  shuf: reads('-ez -ni= --head-count= --input-range= -o> --output>'),
  'less more': (call) => {
    // An operand that starts with `+` is a command to the pager, and `!` among those runs a shell.
    if (readAll(call, '-RSNFXrni').operands.some((it) => it.startsWith('+'))) call.opaque()
  },
  'bat batcat': reads('-pnA --plain --number --style= --color= --paging= -lr= --language= --line-range= --pager!'),

  uniq: (call) => convert(call, '-cdDuiz --count --repeated --unique --ignore-case -fsw=', call.args),
  xxd: (call) => {
    // Its options do not cluster: `-ps` is one option, and takes no value.
    const args = call.args.map((arg) => (arg === '-ps' ? '-p' : arg))
    if (args.some((arg) => /^-[a-z]{2}/i.test(arg))) call.unproven()
    convert(call, '-abEeipru -cglos=', args)
  },
  pdftotext: (call) => {
    const [input = '', output] = call.args.filter((arg) => !/^(?:-[a-z]+|\d+)$/.test(arg))
    call.read(input)
    if (output !== '-') call.write(output ?? input.replace(/(?:\.pdf)?$/i, '.txt'))
    if (!call.args.every((arg) => /^(?:[^-]|-$|-(?:layout|raw|q|f|l|nopgbrk)$)/.test(arg) && isLiteral(arg)))
      call.unproven()
  },
  'tr seq yes expr factor numfmt bc cal': () => {},
  envsubst: (call) => call.act('reveal'),
  'grep egrep fgrep ggrep': grep,
  rg: ripgrep,
  ag: (call) => search(call, call.parse('-ilnwvcQsSo -ABCGm= --ignore= --pager!'), true, { skipsHidden: true }),
  jq,
  yq,
  diff,
  split,
  'sed gsed': sed,
  'awk gawk mawk nawk': awk,
}
