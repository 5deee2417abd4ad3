import { hostOf, isRemotePath, isUrl } from '../hosts.ts'
import { parseOptions } from '../options.ts'
import type { Action } from '../verbs.ts'
import { hasHooks } from './git-repository.ts'

const isAddress = (word: string) => isUrl(word) || isRemotePath(word)

export const sends: Action = (call, [remote = '']) => call.send(isAddress(remote) ? [hostOf(remote)] : [])

export const push: Action = (call, rest, options) => {
  sends(call, rest, options)
  const forced =
    options.given.some(({ name }) => /^(?:-f|--for.*|--mi.*)$/.test(name)) || rest.some((it) => it.startsWith('+'))
  if (forced && !options.has('-n', '--dry-run')) call.act('critical', 'git push --force')
  if (options.has('-d', '--delete', '--prune') || rest.some((it) => it.startsWith(':')))
    call.act('destroy', 'git push --delete')
}

/** With no `+` before it, this only makes a branch or moves it forward. */
const INTO_BRANCH = /^[\w./-]+:[\w./-]+$/

/** Downloads from a remote that the user set up. Any other address carries whatever is written into it. */
export const fetches: Action = (call, rest, options) => {
  const plain = parseOptions(
    `-apqvtnr --all --prune --tags --no-tags --quiet --verbose --unshallow --dry-run --rebase --no-rebase --ff --ff-only --no-ff
    --no-edit --autostash --heads --branches --depth= --deepen=`,
    call.args,
  )
  const [remote = 'origin', ...refs] = plain.operands.slice(1)
  const merges = call.args[0] === 'pull'
  const hooks = merges && hasHooks(call)
  if (!/^\w[\w-]*$/.test(remote) || !refs.every((ref) => /^[\w./-]+$/.test(ref) || (!merges && INTO_BRANCH.test(ref))))
    sends(call, rest, options)
  else if (plain.unlisted || hooks === undefined) call.findings.opaque(call.rule)
  else call.act('search')
  if (!merges) return
  call.edit('.')
  // A stranger's pull request would be merged with whatever steering files it holds.
  if (hooks || refs.some((ref) => /(?:^|\/)(?:pull|merge-requests)\/|^[\da-f]{40}|^FETCH_HEAD/.test(ref)))
    call.unproven()
}
