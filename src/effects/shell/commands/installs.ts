import { resolve } from 'node:path'
import { survey } from '../../path-contents.ts'
import { isInside } from '../../path-match.ts'
import { peek } from '../../path-resolve.ts'
import type { Call } from '../call.ts'
import { hostsIn } from '../hosts.ts'
import { baseName, isLiteral, words } from '../marks.ts'
import { type Options, parseOptions } from '../options.ts'
import { type Action, perform } from '../verbs.ts'

export interface Installer {
  /** The manifest first, then the lockfile, then whatever else decides what is downloaded. */
  inputs: string
  /** The options that change neither what is downloaded nor from where. They are passed on. */
  options?: string
  download: string
  /** The command itself refuses to run without a lockfile. */
  locked?: boolean
  /** Manifests in subfolders are resolved, and what they name fetched, before the lockfile is checked. */
  members?: boolean
}

const MAX_SURVEYED = 20_000

type Project = Pick<Installer, 'download' | 'members'> & { names: string[]; passed: string[] }

/** The download is made before the command starts, so it is of no use if the command first changes an input. */
function addInstall(call: Call, { names, download, passed, members }: Project, isPinned: (paths: string[]) => boolean) {
  const [target, ...others] = call.targets('.')
  if (hostsIn(call.args).length > 0) perform(call, 'send')
  if (others.length > 0 || target?.file.zone !== 'workspace') return call.runner()
  const folder = target.file.path
  const isManifest = (path: string) => baseName(path) === names[0]
  const nested = members ? survey(folder, isManifest, MAX_SURVEYED) : undefined
  const paths = [...new Set([...names, ...(nested?.found ?? [])])].map((name) => resolve(folder, name))
  const { written } = call.findings
  const undisturbed = !paths.some((path) => written.has(path)) && !(members && [...written].some(isManifest))
  const plain = [...call.args, ...paths].every(isLiteral) && paths.every((path) => isInside(path, folder))
  if (!undisturbed || !plain || !isPinned(paths) || nested?.complete === false) return call.runner()
  call.findings.add({ kind: 'install', rule: call.rule, inputs: paths, download: [...words(download), ...passed] })
}

const exists = (path = '') => peek(path) !== undefined

type Given = Options['given'][number]

const spelt = ({ name, value }: Given): string => (value === '' ? name : `${name}=${value}`)

/** Installs what the project already names. Naming a package is another matter: the name goes out, and its code comes in. */
export const installs =
  ({ inputs, options: list = '', locked, ...installer }: Installer): Action =>
  (call, packages, given) => {
    if (packages.length > 0) return adds(call, packages, given)
    const { given: options, unlisted } = parseOptions(list, call.args)
    // `--ignore-scripts=false` would undo the download's own switch.
    const isPlain = !unlisted && options.every(({ takes, value }) => takes === '=' || value === '')
    const project = { ...installer, names: words(inputs), passed: options.map(spelt) }
    addInstall(call, project, ([, lockfile]) => isPlain && (locked === true || exists(lockfile)))
  }

const PIP_OPTIONS = `-qvU -rce= --requirement= --constraint= --editable= --quiet --upgrade --no-deps --require-hashes
  --no-cache-dir --no-cache --disable-pip-version-check --no-input`

const OWN_PROJECT = /^\.\/?(?:\[[\w., -]*\])?$/

/** `pip install` of requirements files, or of the project itself. Their names are passed on as a requirements file has them. */
export const installsRequirements =
  (download: string): Action =>
  (call, packages, given) => {
    const options = parseOptions(PIP_OPTIONS, call.args)
    const projects = [...packages, ...options.values('-e', '--editable')]
    const files = options.given.filter(({ name }) => /^-[rc]$|^--(?:requirement|constraint)$/.test(name))
    if (options.unlisted || !projects.every((name) => OWN_PROJECT.test(name)))
      return adds(call, ['.', ...packages], given)
    // Such a file can name any index, and so one from an inbox or a dependency could carry data out.
    const isOwn = ({ value }: Given) =>
      call.targets(value).every(({ file }) => file.zone === 'workspace' && !file.secret)
    if (!files.every(isOwn)) return adds(call, ['.'], given)
    // The first input lies in the project's folder, whether or not it is used.
    const names = [projects.length > 0 ? 'pyproject.toml' : 'requirements.txt', ...files.map(({ value }) => value)]
    const project = { download, names, passed: [...files.map(spelt), ...projects] }
    addInstall(call, project, (paths) => project.passed.length > 0 && paths.some(exists))
  }

export const adds: Action = (call, packages) => {
  if (packages.some((name) => /(?:^|\/)glovebox(?:@|$)/.test(name))) call.act('guard', "changing the guard's program")
  // A folder of the project's own needs no download.
  if (packages.length === 0 || !packages.every((name) => /^\.(?:$|[/[])/.test(name)) || hostsIn(call.args).length > 0)
    perform(call, 'send')
  call.runner()
}
