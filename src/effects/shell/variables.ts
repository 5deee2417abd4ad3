import { PathTable } from '../path-match.ts'
import type { Findings } from './findings.ts'
import { LOOSE, NUMBER, UNKNOWN, words } from './marks.ts'
import type { State } from './state.ts'

function nameTable(list: string): (name: string) => boolean {
  const table = new PathTable(words(list))
  return (name) => table.has({ names: [name.toLowerCase()], start: 0, absolute: false })
}

/** These change what other commands run, load or contact. Most are exported already, so a bare assignment counts. */
const redirectsPrograms = nameTable(`
  PATH CDPATH FPATH MANPATH IFS HOME ZDOTDIR ENV SHELL SHELLOPTS BASH* PS0 PS1 PS2 PS3 PS4 PROMPT_COMMAND GLOB*IGNORE
  GLOBSORT EXECIGNORE POSIXLY_CORRECT TMPDIR TMPPREFIX PWD OLDPWD HISTFILE NULLCMD READNULLCMD LD_* DYLD_* GCONV_PATH
  LOCPATH NLSPATH HOSTALIASES XDG_* *PAGER *EDITOR VISUAL BROWSER LESS* *ASKPASS GIT_* GH_* GLAB_* GITLAB_HOST SSH_*
  *_PROXY SSL* CURL_* WGETRC *_OPTIONS *_OPTS *_CONFIG *_CONFIG_* NODE_PATH NODE_EXTRA_CA_CERTS YARN_* PYTHON* PERL*
  RUBY* AWK* KUBECONFIG DOCKER_* AWS_* AZURE_* CLOUDSDK_* GZIP BZIP* XZ_* ZIPOPT UNZIP* TAPE MAGIC GNUPGHOME
  SIMPLE_BACKUP_SUFFIX GOFLAGS GOPROXY CARGO_* RUSTC* RUSTUP_* COMPOSER*`)

/** The shell sets these itself, so a value that we saw assigned may not be the one that is used. */
const isAutomatic = nameTable(`
  _ RANDOM SRANDOM SECONDS EPOCH* LINENO HISTCMD OPTIND OPTARG REPLY MAPFILE PIPESTATUS FUNCNAME GROUPS DIRSTACK
  UID EUID PPID`)

/** Safe to hand to any program. */
const isInert = nameTable(`
  LANG LANGUAGE LC_* TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR* CI DEBUG VERBOSE NODE_ENV PORT LOG_LEVEL
  RUST_LOG RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT
  GIT_OPTIONAL_LOCKS AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION`)

const holdsSecret = nameTable(
  '*TOKEN* *SECRET* *PASSWORD* *PASSWD* *_PASS *_KEY *_KEY_* *APIKEY* *CREDENTIAL* DATABASE_URL',
)

const NUMERIC = new Set(words('? $ # RANDOM SRANDOM SECONDS EPOCHSECONDS LINENO UID EUID PPID BASHPID'))

export const isName = (word: string): boolean => /^[A-Za-z_]\w*$/.test(word)

/** Records what setting a variable would do. `exported` if other programs are sure to see it. */
export function checkAssignment(name: string, value: string, exported: boolean, findings: Findings): void {
  findings.assigned.add(name)
  if (name.startsWith('GLOVEBOX_')) findings.add({ kind: 'guard', rule: "setting the guard's environment" })
  else if (!isName(name)) findings.opaque('computed variable name')
  else if (isInert(name) || (name.endsWith('PAGER') && (value === '' || value === 'cat'))) return
  else if (exported || redirectsPrograms(name) || isAutomatic(name)) findings.unproven('changed environment')
}

export function lookUp(name: string, { variables, cwds }: State, findings: Findings): string {
  const assigned = variables.get(name)
  if (assigned !== undefined) return assigned
  if (name === 'HOME') return findings.places.userHome
  if (name === 'GLOVEBOX_HOME') return `${findings.places.userHome}/.glovebox`
  if (name === 'PWD' && cwds.length === 1) return cwds[0] ?? UNKNOWN
  if (NUMERIC.has(name)) return NUMBER
  if (holdsSecret(name)) findings.add({ kind: 'reveal', rule: 'secret variable' })
  return name === '@' ? UNKNOWN + LOOSE : UNKNOWN
}
