import { peek } from '../../path-resolve.ts'
import { Call } from '../call.ts'
import { hostOf, isRemotePath, isUrl } from '../hosts.ts'
import { BELOW, isLiteral, words } from '../marks.ts'
import { type Options, parseOptions } from '../options.ts'
import { type Action, verbs } from '../verbs.ts'
import { checkPatch, move } from './files.ts'
import { checkRepository, mayHaveHooks } from './git-repository.ts'

/** Settings that name no program, file or server. */
const PLAIN_SETTING =
  /^(?:user\.(?:name|email)|color\.[\w.]+|advice\.\w+|init\.defaultbranch|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|core\.(?:quotepath|autocrlf|filemode|ignorecase)|commit\.gpgsign=false$|(?:core\.pager|pager\.\w+)=(?:cat|false|)$|diff\.(?:renames|noprefix|algorithm)|log\.(?:date|decorate))(?:=|$)/i

/** The options by which a subcommand that only looks would write a file or start a program. */
const REACHES_OUT = words('--output --ext-diff --textconv --filters --open-files-in-pager --show-signature --help')

const pathsIn = (call: Call) => call.args.slice(1).filter((arg) => !arg.startsWith('-'))

const looks: Action = (call) => {
  const end = call.args.indexOf('--', 1)
  const options = parseOptions('* --output> --contents< --file< --exclude-from< --orderfile< --pathspec-from-file<', [
    // An option that takes a value can swallow the `--`, so what follows is checked too.
    ...call.args.filter(
      (arg, at) => arg !== '--' && (end < 0 || at < end || isLiteral(arg) || /^-/.test(call.args[end - 1] ?? '')),
    ),
  ])
  call.apply(options)
  const reachesOut = options.given.some(
    ({ name }) =>
      name.length > 4 && name !== '--text' && name !== '--filter' && REACHES_OUT.some((it) => it.startsWith(name)),
  )
  if (options.computed || reachesOut || (call.args[0] === 'grep' && options.has('-O', '--op'))) call.unproven()
  for (const path of pathsIn(call)) {
    // `git diff` compares any two files, and `HEAD:.env` is as secret as `.env`.
    const name = path.slice(path.lastIndexOf(':') + 1)
    if (isLiteral(name) && /^[./]|\/\.\.|\.\w+$/.test(name) && !/^\.\.\.?\w/.test(name) && name.length < 1024)
      call.read(name, {})
  }
  if (
    options.has('--name-only') ||
    (call.args[0] === 'ls-files' &&
      options.given.every(({ name }) => /^-[zmoc]$|^--(?:others|modified|exclude-standard)$/.test(name)))
  ) {
    if (!/^(?:log|show)$/.test(call.args[0] ?? '')) call.prints = `./${BELOW}`
  }
}

/** Changes the repository, and may run its hooks. */
const changes: Action = (call) => call.unproven()

const discards: Action = (call, rest, options) => {
  call.act('destroy')
  restores(call, rest, options)
}

const restores: Action = (call, rest) => {
  call.unproven()
  for (const path of rest)
    if (isLiteral(path))
      for (const { file } of call.targets(path)) {
        if (file.zone === 'guard' || file.zone === 'steering') call.edit(path)
      }
}

/** `git checkout NAME` switches branch, unless NAME is a file, whose changes it throws away. */
const checkout: Action = (call, rest, options) => {
  const namesFile = (word: string) =>
    /^[.:]|[*/]$|\*|\.[A-Za-z]{1,5}$/.test(word) || call.targets(word).some(({ file }) => peek(file.path))
  const branches = options.has('-b', '-B', '--orphan', '-t', '--track')
  const files = call.args.includes('--') || (!branches && (rest.length > 1 || rest.some(namesFile)))
  ;(files ? discards : changes)(call, rest, options)
}

const isAddress = (word: string) => isUrl(word) || isRemotePath(word)

const sends: Action = (call, [remote = '']) => call.send(isAddress(remote) ? [hostOf(remote)] : [])

const push: Action = (call, rest, options) => {
  sends(call, rest, options)
  const forced =
    options.given.some(({ name }) => /^(?:-f|--for.*|--mi.*)$/.test(name)) || rest.some((it) => it.startsWith('+'))
  if (forced && !options.has('-n', '--dry-run')) call.act('critical', 'git push --force')
  if (options.has('-d', '--delete', '--prune') || rest.some((it) => it.startsWith(':')))
    call.act('destroy', 'git push --delete')
}

/** Downloads from a remote that the user set up. Any other address carries whatever is written into it. */
const fetches: Action = (call, rest, options) => {
  const plain = parseOptions(
    `-apqvtnr --all --prune --tags --no-tags --quiet --verbose --unshallow --dry-run --rebase --no-rebase --ff --ff-only --no-ff
    --no-edit --autostash --heads --branches --depth= --deepen=`,
    call.args,
  )
  const [remote = 'origin', ...refs] = plain.operands.slice(1)
  if (!/^\w[\w-]*$/.test(remote) || !refs.every((ref) => /^[\w./-]+$/.test(ref))) sends(call, rest, options)
  else call.act('search')
  const merges = call.args[0] === 'pull'
  // A stranger's pull request would be merged with whatever steering files it holds.
  const foreign = refs.some((ref) => /(?:^|\/)(?:pull|merge-requests)\/|^[\da-f]{40}/.test(ref))
  if (plain.unlisted || (merges && (foreign || mayHaveHooks(call)))) call.unproven()
  if (merges) call.edit('.')
}

const config: Action = (call, rest, options) => {
  const [verb = '', ...more] = rest
  const [key = '', value] = /^(?:get|set|list)$/.test(verb) ? more : rest
  const changing =
    options.given.some(({ name }) => /^(?:-e|--(?:ed|un|ad|re[mnp]))/.test(name)) || /^(?:edit|unset)$/.test(verb)
  for (const file of options.values('-f', '--file')) call[value === undefined ? 'read' : 'write'](file)
  if (!isLiteral(call.args.join(''))) call.unproven()
  if (!changing && (value === undefined || options.has('--get', '--get-all', '--get-regexp'))) return
  if (changing || options.has('--global', '--system') || !PLAIN_SETTING.test(`${key}=${value}`)) call.act('steer')
  else call.edit('.')
}

/** `git branch` and `git tag` list when given no name. */
const listsOrChanges: Action = (call, rest, options) => {
  const changing = options.given.some(({ name }) =>
    /^(?:-[dDmMcCufs]|--(?:del|mov|cop|set|uns|edi|force|veri))/.test(name),
  )
  const lists = rest.length === 0 || options.has('-l', '--list', '--contains', '--merged', '--no-merged', '--points-at')
  ;(lists && !changing && !(call.args[0] === 'tag' && options.has('-v')) ? looks : changes)(call, rest, options)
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
      stash list|show, worktree list, reflog $, reflog show|HEAD, remote $, remote get-url, notes list|show,
      submodule status, clean -n|--dry-run`,
    ],
    [
      (call) =>
        call.parse('-AuNfnv --all --update --force --intent-to-add --dry-run --verbose --renormalize') &&
        call.edit('.'),
      'add|stage',
    ],
    [push, 'push'],
    [fetches, 'fetch|pull|ls-remote'],
    ['search', 'remote show|update|prune origin|upstream $'],
    [sends, 'clone, send-email|send-pack|fetch-pack|request-pull|imap-send|http-push|svn|p4, remote show|update|prune'],
    [sends, 'submodule add|update, lfs push|fetch|pull, subtree push|pull|add, archive --remote'],
    ['steer', 'remote add|set-url|rename|remove|rm, submodule set-url, maintenance start|register, lfs install'],
    ['reveal', 'credential*'],
    [config, 'config'],
    [changes, 'rm --cached'],
    [
      (call, rest) => {
        for (const path of rest) call.remove(path)
      },
      'rm',
    ],
    [(call) => move(call, call.args.slice(1)), 'mv'],
    [discards, 'restore -W|--worktree, checkout|switch -f|--force|--discard-changes|--ours|--theirs'],
    [changes, 'restore -S|--staged'],
    [discards, 'restore, clean, reset --hard|--har|--merge, checkout-index -f|--force, read-tree -u'],
    [checkout, 'checkout'],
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
  subcommands(inner)
  checkRepository(inner)
  call.prints = inner.prints
}
