import type { Family } from '../call.ts'
import { hostOf, hostsIn, isUrl } from '../hosts.ts'
import { isLiteral } from '../marks.ts'
import { type Action, perform, verbs } from '../verbs.ts'

const FORGES = new Set(['github.com', 'api.github.com', 'gitlab.com'])

/** Reads from the user's forge. `HOST/OWNER/REPO`, a URL or `--hostname` would name another server. */
const searches: Action = (call, rest, options) => {
  const repositories = [...options.values('-R', '--repo'), ...(call.args[0] === 'repo' ? rest : [])]
  const addresses = [...rest.filter(isUrl), ...repositories.filter((it) => !/^[\w.-]+(?:\/[\w.-]+)?$/.test(it))]
  const hosts = [...addresses.map(hostOf), ...options.values('--hostname')]
  const plain = addresses.every((it) => !/[\\@]/.test(it)) && hosts.every((host) => FORGES.has(host))
  if (!plain || !call.args.every(isLiteral)) call.send(hosts)
  else if (options.unlisted) call.opaque(`${call.rule} with an unknown option`)
  else call.act('search')
}

/** `gh api` makes a GET unless it is given a method or a body. */
const api: Action = (call, rest, options) => {
  const body = options.has('-f', '-F', '--field', '--raw-field', '--input')
  const method = (options.value('-X', '--method') ?? (body ? 'POST' : 'GET')).toUpperCase()
  const files = options.values('-F', '--field').flatMap((field) => /=@(.+)/s.exec(field)?.[1] ?? [])
  for (const file of files) call.read(file)
  const plainHeaders = options.values('-H', '--header').every((it) => /^(?:accept|x-github-api-version):/i.test(it))
  if (method === 'GET' && plainHeaders && files.length === 0 && !options.has('--input'))
    return searches(call, rest, options)
  call.send(hostsIn(rest))
  if (method === 'DELETE') call.act('destroy')
}

const uploads: Action = (call, rest, options) => {
  for (const file of [...rest, ...options.values('-F')]) call.read(file)
  perform(call, 'send')
}

const forge = verbs({
  global: '-R= --repo=',
  options: `-ci --comments --paginate --slurp --include --silent --log --log-failed --exit-status --watch --required --name-only
    --patch --draft --verbose --all --archived --no-archived --fail-fast --compact -LqtslaAHBSXfFbujwe= --json= --jq=
    --template= --limit= --state= --label= --author= --assignee= --search= --base= --head= --branch= --workflow= --status=
    --user= --job= --event= --commit= --owner= --language= --sort= --order= --milestone= --color= --interval= --method=
    --field= --raw-field= --header= --hostname= --body= --title= --input< --body-file< --notes-file<`,
  rows: [
    ['reveal', 'auth token, auth status -t|--show-token'],
    [api, 'api'],
    [
      searches,
      'issue|pr|mr|repo|run|release|workflow|label|gist|ci|cache|ruleset view|list|ls|status|diff|checks|watch',
    ],
    [searches, 'search, status, auth status, secret|variable list'],
    [['send', 'destroy'], '* delete|delete-asset|archive'],
    ['steer', 'alias set|import, config set, auth setup-git'],
    [['send', 'steer'], 'extension|ext install|upgrade'],
    [uploads, 'gist create, release upload'],
    ['none', 'version, help, config get|list'],
  ],
  otherwise: 'send',
})

export const forges: Family = {
  'gh glab': forge,
  'hg svn jj fossil': verbs({
    rows: [
      ['send', '... push|pull|clone|checkout|co|import|fetch'],
      ['destroy', 'revert|purge|strip|abandon|rm|remove|delete'],
      ['runner', 'status|st|diff|log|add|show'],
    ],
    otherwise: 'opaque',
  }),
}
