import { readFileSync } from 'node:fs'
import { peek } from '../../path-resolve.ts'
import type { Call } from '../call.ts'
import { expandGlob } from '../glob.ts'
import { hostsIn } from '../hosts.ts'
import { isLiteral, SYNTAX, words } from '../marks.ts'
import { parseOptions } from '../options.ts'
import { type Action, perform } from '../verbs.ts'

export interface Installer {
  /** The manifest first, then the lockfile, then whatever else decides what is downloaded. */
  inputs: string
  /** The options that change neither what is downloaded nor from where. They are passed on. */
  options?: string
  download: string
  build: string
  /** The command itself refuses to run without a lockfile. */
  locked?: boolean
}

/** The manifests of an npm workspace's members, whose dependencies are resolved along with the root's. */
function memberManifests(manifest: string, folder: string, call: Call): string[] {
  if (!manifest.endsWith('/package.json') || !peek(manifest)?.isFile()) return []
  const list = /"workspaces"\s*:[^[]{0,64}\[([^\]]*)/.exec(readFileSync(manifest, 'utf8'))?.[1] ?? ''
  return [...list.matchAll(/"([^"!]+)"/g)]
    .flatMap(([, pattern]) =>
      expandGlob(`${pattern}/package.json`.replaceAll('*', SYNTAX['*']), [folder], call.findings),
    )
    .map((path) => `${folder}/${path}`)
}

/** Installs what the project already names. Naming a package is another matter: the name goes out, and its code comes in. */
export const installs =
  ({ inputs, options: list = '', download, build, locked }: Installer): Action =>
  (call, packages, given) => {
    if (packages.length > 0) return adds(call, packages, given)
    const options = parseOptions(list, call.args)
    const [target, ...others] = call.targets('.')
    const folder = target?.file.path ?? ''
    const own = words(inputs).map((name) => `${folder}/${name}`)
    const paths = [...own, ...memberManifests(own[0] ?? '', folder, call)]
    const { written, acts } = call.findings
    // The download runs with the network, so nothing before it may have had a chance to change its inputs.
    const undisturbed = !paths.some((path) => written.has(path)) && !acts.some(({ kind }) => kind === 'opaque')
    const pinned = locked || peek(own[1] ?? '') !== undefined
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
      build: options.has('--ignore-scripts') || build === '' ? [] : words(build),
    })
  }

export const adds: Action = (call, packages) => {
  if (packages.some((name) => /(?:^|\/)glovebox(?:@|$)/.test(name))) call.act('guard', "changing the guard's program")
  // A folder of the project's own needs no download.
  if (packages.length === 0 || !packages.every((name) => /^\.(?:$|[/[])/.test(name)) || hostsIn(call.args).length > 0)
    perform(call, 'send')
  call.runner()
}
