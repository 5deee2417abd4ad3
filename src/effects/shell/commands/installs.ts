import { survey } from '../../path-contents.ts'
import { peek } from '../../path-resolve.ts'
import { hostsIn } from '../hosts.ts'
import { baseName, isLiteral, words } from '../marks.ts'
import { parseOptions } from '../options.ts'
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

/** Installs what the project already names. Naming a package is another matter: the name goes out, and its code comes in. */
export const installs =
  ({ inputs, options: list = '', download, locked, members }: Installer): Action =>
  (call, packages, given) => {
    if (packages.length > 0) return adds(call, packages, given)
    const options = parseOptions(list, call.args)
    const [target, ...others] = call.targets('.')
    const folder = target?.file.path ?? ''
    const names = words(inputs)
    const isManifest = (path: string) => baseName(path) === names[0]
    const nested = members && target?.file.zone === 'workspace' ? survey(folder, isManifest, MAX_SURVEYED) : undefined
    const paths = [...new Set([...names, ...(nested?.found ?? [])])].map((name) => `${folder}/${name}`)
    const { written, acts } = call.findings
    // The download runs with the network, so nothing before it may have had a chance to change its inputs.
    const undisturbed =
      !paths.some((path) => written.has(path)) &&
      ![...written].some(isManifest) &&
      !acts.some(({ kind }) => kind === 'opaque')
    const pinned = (locked || peek(paths[1] ?? '') !== undefined) && nested?.complete !== false
    // `--ignore-scripts=false` would undo the download's own switch.
    const switchesOnly = options.given.every(({ takes, value }) => takes === '=' || value === '')
    const plain = !options.unlisted && switchesOnly && [...call.args, ...paths].every(isLiteral)
    if (hostsIn(call.args).length > 0) perform(call, 'send')
    if (!undisturbed || !pinned || !plain || others.length > 0 || target?.file.zone !== 'workspace')
      return call.runner()
    const passed = options.given.map(({ name, value }) => (value === '' ? name : `${name}=${value}`))
    call.findings.add({
      kind: 'install',
      rule: call.rule,
      inputs: paths,
      download: [...words(download), ...passed],
    })
  }

export const adds: Action = (call, packages) => {
  if (packages.some((name) => /(?:^|\/)glovebox(?:@|$)/.test(name))) call.act('guard', "changing the guard's program")
  // A folder of the project's own needs no download.
  if (packages.length === 0 || !packages.every((name) => /^\.(?:$|[/[])/.test(name)) || hostsIn(call.args).length > 0)
    perform(call, 'send')
  call.runner()
}
