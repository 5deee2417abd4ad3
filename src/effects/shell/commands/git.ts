import { peek } from '../../path-resolve.ts'
import { Call } from '../call.ts'

import { BELOW, isLiteral, words } from '../marks.ts'
import { type Options, parseOptions } from '../options.ts'
import { type Action, verbs } from '../verbs.ts'
import { checkPatch, move } from './files.ts'
import { fetches, push, sends } from './git-remotes.ts'
import { checkRepository } from './git-repository.ts'

/** Settings that name no program, file or server. */
const PLAIN_SETTING =
  /^(?:user\.(?:name|email)|color\.[\w.]+|advice\.\w+|init\.defaultbranch|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|core\.(?:quotepath|autocrlf|filemode|ignorecase)|commit\.gpgsign=false$|(?:core\.pager|pager\.\w+)=(?:cat|false|)$|diff\.(?:renames|noprefix|algorithm)|log\.(?:date|decorate))(?:=|$)/i

/** The options by which a subcommand that only looks would start a program. Git takes any start of one. */
const STARTS_PROGRAM = words('--ext-diff --textconv --filters --open-files-in-pager --show-signature --help')

const startsProgram = (name: string) =>
  name.length > 3 && name !== '--text' && name !== '--filter' && STARTS_PROGRAM.some((it) => it.startsWith(name))

const looks: Action = (call) => {
  const [verb, ...args] = call.args
  // An option that takes a value can swallow `--`, so only one that follows an operand ends the options.
  const checked = args.filter((arg, at) => arg !== '--' || !args[at - 1]?.startsWith('-'))
  const options = parseOptions('* --output> --contents< --file< --exclude-from<', checked)
  call.apply(options)
  if (
    options.computed ||
    options.given.some(({ name }) => startsProgram(name)) ||
    (verb === 'grep' && options.has('-O'))
  ) {
    call.unproven()
  }
  const anyFiles = options.has('--no-index')
  if (verb === 'grep' && options.operands.length < 2) call.read('.', {})
  for (const operand of options.operands.filter(isLiteral)) {
    // `git diff` compares any two files, and `HEAD:.env` is as secret as `.env`.
    const path = operand.slice(operand.lastIndexOf(':') + 1)
    if (anyFiles || /^[./]|\/\.\.|\.\w+$/.test(path)) call.read(path, anyFiles || verb === 'grep' ? {} : undefined)
  }
  const plainList =
    verb === 'ls-files' && options.given.every(({ name }) => /^-[zmoc]$|^--(?:oth|mod|exclude-s)/.test(name))
  if (plainList || (verb === 'diff' && options.has('--name-only'))) call.prints = `./${BELOW}`
}

/** Changes the repository, and may run its hooks. */
const changes: Action = (call) => call.unproven()

/** Throws changes away. Putting back an old copy of a guard's file is as good as editing it. */
const discards: Action = (call, paths) => {
  call.act('destroy')
  call.unproven()
  for (const path of paths) if (call.targets(path).some(({ file }) => file.zone === 'guard')) call.edit(path)
}

const add: Action = (call) => {
  call.parse('-AuNfnv --all --update --force --intent-to-add --dry-run --verbose --renormalize')
  call.edit('.')
}

const remove: Action = (call) => {
  for (const path of call.parse('-rfq --force --quiet --ignore-unmatch', call.args.slice(1)).operands) {
    call.remove(path)
    // Git expands patterns itself.
    if (/[*?[\\]|^:/.test(path)) call.act('destroy')
  }
}

/** `git checkout NAME` switches branch, unless NAME is a file, whose changes it throws away. */
const checkout: Action = (call, rest, options) => {
  const namesFile = (word: string) =>
    /^[.:]|\/$|\*/.test(word) ||
    (call.findings.isRecorded && /(?!\.x$)\.[A-Za-z]{1,5}$/.test(word)) ||
    call.targets(word).some(({ file }) => peek(file.path))
  const branches = options.has('-b', '-B', '--orphan', '-t', '--track')
  const files = call.args.includes('--') || (!branches && (rest.length > 1 || rest.some(namesFile)))
  if (files) discards(call, rest, options)
  else call.unproven()
}

const config: Action = (call) => {
  const verb = /^(?:get|set|list)$/.test(call.args[1] ?? '') ? call.args[1] : undefined
  // Options end at the key, so a value may start with a dash.
  const options = parseOptions(
    '+ -lz --list --get --get-all --get-regexp --all --global --local --system --show-origin --show-scope --bool -f= --file=',
    call.args.slice(verb ? 2 : 1),
  )
  const [key = '', value] = options.operands
  const gets = value === undefined || verb === 'get' || options.has('--get', '--get-all', '--get-regexp')
  const reads = gets && !options.unlisted && key !== 'edit'
  for (const file of options.values('-f', '--file')) call[reads ? 'read' : 'write'](file)
  if (!call.args.every(isLiteral)) call.unproven()
  if (reads) return
  if (options.given.every(({ name }) => name === '--local') && PLAIN_SETTING.test(`${key}=${value}`)) call.edit('.')
  else call.act('steer')
}

const clean: Action = (call, rest, options) => {
  const onlyLists =
    call.args.every((arg) => /^(?:-[ndxXf]+$|--dry-run$|\w)/.test(arg)) && options.has('-n', '--dry-run')
  if (!onlyLists) discards(call, rest, options)
}

/** `git branch` and `git tag` list when given no name. */
const listsOrChanges: Action = (call, rest, options) => {
  const changing = options.given.some(({ name }) =>
    /^(?:-[dDmMcCufs]|--(?:del|mov|cop|set|uns|edi|force|veri))/.test(name),
  )
  const lists = rest.length === 0 || options.has('-l', '--list', '--contains', '--merged', '--no-merged', '--points-at')
  const verifies = call.args[0] === 'tag' && options.has('-v')
  if (lists && !changing && !verifies) looks(call, rest, options)
  else call.unproven()
}

const runsCommand =
  (command: (rest: string[], options: Options) => string[]): Action =>
  (call, rest, options) => {
    call.findings.opaque(call.rule)
    for (const code of command(rest, options)) call.script(code)
  }

const subcommands = verbs({
  options: '* -m= --message= --exec= --author= --date= --source= --format= --sort= --file=',
  rows: [
    [
      looks,
      `status|log|show|diff|blame|annotate|grep|shortlog|describe|whatchanged|range-diff|cherry|version|var,
      rev-parse|rev-list|name-rev|merge-base|show-ref|show-branch|for-each-ref|count-objects|cat-file,
      ls-files|ls-tree|diff-tree|diff-index|diff-files|check-ignore|check-attr|check-ref-format,
      stash list|show, worktree list, reflog $, reflog show|HEAD, remote $, remote get-url, submodule status`,
    ],
    [add, 'add|stage'],
    [push, 'push'],
    [fetches, 'fetch|pull|ls-remote'],
    ['search', 'remote show|update|prune origin|upstream $, remote update $'],
    [sends, 'clone, send-email|send-pack|fetch-pack|request-pull|imap-send|http-push|svn|p4, remote show|update|prune'],
    [sends, 'submodule add, lfs push|fetch|pull, subtree push|pull|add, archive --remote'],
    ['steer', 'remote add|set-url|rename|remove|rm, submodule set-url, maintenance start|register, lfs install'],
    ['reveal', 'credential*'],
    [config, 'config'],
    [changes, 'rm --cached'],
    [remove, 'rm'],
    [(call) => move(call, call.args.slice(1)), 'mv'],
    [discards, 'restore -W|--worktree, checkout|switch -f|--force|--discard-changes|--ours|--theirs'],
    [changes, 'restore -S|--staged'],
    [discards, 'restore, reset --hard|--har|--merge, checkout-index -f|--force, read-tree -u'],
    [checkout, 'checkout'],
    [clean, 'clean'],
    [
      'destroy',
      `stash drop|clear, branch -D|-f|--force, tag -d|--delete, update-ref -d, reflog expire|delete, gc --prune, prune,
      filter-branch|filter-repo, worktree remove -f|--force, submodule deinit`,
    ],
    [listsOrChanges, 'branch|tag'],
    [runsCommand((rest) => [rest.join(' ')]), 'bisect run, submodule foreach'],
    [
      runsCommand((rest, options) => [...options.values('--exec'), ...(options.has('-x') ? rest : [])]),
      'rebase|difftool -x|--exec',
    ],
    [checkPatch, 'apply|am'],
    [
      changes,
      `commit|merge|rebase|cherry-pick|revert|reset|switch|stash|init|worktree|bisect|notes|gc|fsck|repack|help,
      format-patch|archive|bundle|update-index|update-ref|symbolic-ref|hash-object|write-tree|commit-tree|sparse-checkout,
      submodule|lfs|rerere|verify-commit|verify-tag`,
    ],
  ],
  // It may be an alias, or a program named `git-…`.
  otherwise: 'opaque',
})

export function git(call: Call): void {
  const options =
    call.parse(`+ -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version -Cc=
    --git-dir! --work-tree! --config-env! --namespace!`)
  for (const folder of options.values('-C')) call.enter(folder)
  for (const setting of options.values('-c').filter((it) => !PLAIN_SETTING.test(it))) {
    call.findings.opaque('git -c')
    if (/^[^=]*(?:alias\.|command|pager|editor|fsmonitor)/i.test(setting)) call.script(setting.replace(/^[^=]*=!?/, ''))
  }
  if (options.operands.length === 0) return
  const inner = new Call(call.shell, 'git', options.operands)
  inner.cwds = call.cwds
  if (options.operands.slice(1).join(' ') === '--help') inner.unproven()
  else subcommands(inner)
  checkRepository(inner)
  call.prints = inner.prints
}
