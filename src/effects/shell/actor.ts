import type { FileRef } from '../acts.ts'
import { entriesOf, survey } from '../path-contents.ts'
import { isInside } from '../path-match.ts'
import { resolvePath } from '../path-resolve.ts'
import { isDependency, judge, locate, realFolder, zoneHeldBy } from '../paths.ts'
import { PIPE } from './expand.ts'
import type { Findings } from './findings.ts'
import { isLoopback } from './hosts.ts'
import { BELOW, isLiteral, isUnknown, LOOSE, shown, words } from './marks.ts'

/** Acts that need no detail. */
export type PlainKind = 'reveal' | 'search' | 'loopback' | 'destroy' | 'steer' | 'critical' | 'guard'

const SINKS = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/
const SOURCES = /^\/dev\/(?:null|zero|u?random|stdin|tty|fd\/\d+)$/
/** Writing to a descriptor by name reopens its file, even one that was opened only for reading. */
const DESCRIPTORS = /^\/(?:dev\/(?:stdin|fd\/)|proc\/[^/]+\/(?:task\/[^/]+\/)?fd\/)/
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]*)/
const RAW_DEVICES = /^\/(?:dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d|k?mem$)|proc\/sysrq-)/
const SYSTEM_FOLDERS = new Set(
  words(`/bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /sbin /srv /sys /usr /usr/bin /usr/lib /usr/lib64
    /usr/local /usr/sbin /var /var/lib /Applications /Library /System /Users /private /private/etc /private/var`),
)

interface Target {
  file: FileRef
  /** `below`: some file in a known folder. `unknown`: it could be anywhere, and `file` is only a guess. */
  known: 'exactly' | 'below' | 'unknown'
}

export interface Descent {
  /** Whether it enters a dependency folder of this name. */
  enters?: (name: string) => boolean
  /** It passes over names that start with a dot. */
  skipsHidden?: boolean
  /** It reads names, not contents. */
  namesOnly?: boolean
}

/** Records acts under one rule, resolving paths against every folder that may be the current one. */
export class Actor {
  readonly findings: Findings
  rule: string
  cwds: readonly string[]

  constructor(findings: Findings, rule: string, cwds: readonly string[]) {
    this.findings = findings
    this.rule = rule
    this.cwds = cwds
  }

  act(kind: PlainKind, rule = this.rule): void {
    this.findings.add({ kind, rule })
  }

  unproven(): void {
    this.findings.unproven(this.rule)
  }

  send(hosts: readonly string[] = []): void {
    this.findings.add({ kind: 'send', hosts: [...new Set(hosts.filter(isLiteral))], rule: this.rule })
  }

  /** Talks to these hosts, which may all be this machine. */
  contact(hosts: readonly string[]): void {
    if (hosts.length > 0 && hosts.every(isLoopback)) this.act('loopback')
    else this.send(hosts)
  }

  absolute(path: string): string[] {
    return path.startsWith('/') ? [path] : this.cwds.map((cwd) => `${cwd}/${path}`)
  }

  /** Every file that a word may name. `follow` is false for what acts on a link itself. */
  targets(path: string, follow = true): Target[] {
    const { places, links, copies } = this.findings
    return this.absolute(path).flatMap((full) => {
      this.findings.spend(10 + full.length / 16 + copies.size)
      const below = full.indexOf(BELOW)
      const anywhere = isUnknown(full) || (below >= 0 && full.includes('..', below))
      const known = anywhere ? 'unknown' : isLiteral(full) ? 'exactly' : 'below'
      const name = shown(full)
      const file = locate(name, places, { follow })
      for (const [copy, original] of copies) {
        if (!isInside(file.path, copy)) continue
        const through = resolvePath(original + file.path.slice(copy.length), '/', { follow, links })
        if (through.aliases.length > 0 || copies.has(original)) this.findings.unproven('path through a moved link')
      }
      // Making a link can fail, so the path is judged both with and without it.
      const files = links.size > 0 ? [file, locate(name, places, { follow, links })] : [file]
      return files.map((each): Target => ({ file: each, known }))
    })
  }

  read(path: string, descent?: Descent): void {
    if (path === '-' || SOURCES.test(path) || path.startsWith(PIPE) || this.#isSocket(path)) return
    for (const { file, known } of this.targets(path)) {
      if (known === 'unknown' && !descent?.namesOnly) this.findings.unproven('computed file name')
      const external = file.external || known === 'unknown'
      this.#record('read', { ...file, external, secret: file.secret && !descent?.namesOnly })
      if (known === 'below') this.#descend(file.path.slice(0, file.path.indexOf('/*')) || '/', descent ?? {})
      else if (descent) this.#descend(file.path, descent)
    }
  }

  /** Reads the names in a folder. */
  list(path: string): void {
    for (const { file, known } of this.targets(path)) {
      this.#record('read', { ...file, external: file.external || known === 'unknown', secret: false })
    }
  }

  /** Writes a file, making it if need be. */
  write(path: string): void {
    this.edit(path, { creates: true })
  }

  edit(path: string, { follow = true, creates = false } = {}): void {
    if (SINKS.test(path) || path === PIPE || this.#isSocket(path)) return
    for (const { file, known } of this.targets(path, follow)) {
      if (known !== 'exactly' || DESCRIPTORS.test(file.path)) this.findings.unproven('computed file name')
      if (RAW_DEVICES.test(file.path)) this.act('critical', 'writing to a raw device')
      if (!SINKS.test(file.path)) this.#record('edit', file, creates && known === 'exactly')
    }
  }

  /** Changes a folder and all that is in it. With `from`, what is in it comes from there. */
  editTree(path: string, from?: string): void {
    for (const { file, known } of this.targets(path, from !== undefined)) {
      if (known !== 'exactly') this.findings.unproven('computed file name')
      if (!this.#touchTree('edit', file, from ?? file.path)) this.findings.unproven('folder too large to check')
    }
  }

  remove(path: string): void {
    for (const { file, known } of this.targets(path, false)) {
      const contained = known === 'below' && file.zone === 'scratch' && !path.includes(LOOSE)
      if (known === 'exactly') this.#touchTree('remove', file, file.path)
      else this.#record('remove', file)
      if (known !== 'exactly' && !contained) this.act('destroy')
    }
  }

  #record(kind: 'read' | 'edit' | 'remove', file: FileRef, creates = false): void {
    if (kind === 'edit') this.findings.noteWritten(file.path)
    this.findings.add({ kind, file, rule: this.rule, ...(creates && { creates }) })
  }

  #isSocket(path: string): boolean {
    const host = SOCKET.exec(path)?.[1]
    if (host !== undefined) this.contact([host])
    return host !== undefined
  }

  /** Reports the folders below this one that are not of a piece with it. */
  #descend(folder: string, { enters, skipsHidden, namesOnly }: Descent): void {
    const { places } = this.findings
    const inner = [...places.external, ...(namesOnly ? [] : [...places.guard, `${places.userHome}/.ssh`])]
      .map(realFolder)
      .filter((path) => isInside(path, folder) && !(skipsHidden && path.includes('/.', folder.length - 1)))
    for (const { name } of enters ? entriesOf(folder) : []) {
      if (isDependency(name) && enters?.(name)) inner.push(`${folder}/${name}`)
    }
    for (const path of inner) {
      const file = judge(path, places)
      // The guard's program may be installed among the dependencies, and is no secret.
      if (file.zone !== 'guard' || !isDependency(path)) this.#record('read', file)
    }
  }

  /** Records an act on a folder and on the protected files in it. False if some may have been missed. */
  #touchTree(kind: 'edit' | 'remove', file: FileRef, contents: string): boolean {
    const { places } = this.findings
    const folder = file.path.replace(/\/\*$/, '') || '/'
    // A person may really want this, so it is put to them, though the guard's home goes with it.
    if (isInside(realFolder(places.userHome), folder) || SYSTEM_FOLDERS.has(folder)) {
      this.act('critical', `${this.rule} on the home or a system folder`)
      this.#record(kind, file)
      return true
    }
    // What is thrown away in scratch or among dependencies steered nothing.
    const disposable = kind === 'remove' && (file.zone === 'scratch' || file.zone === 'dependency')
    const held = file.zone === 'guard' ? undefined : zoneHeldBy(file.path, places)
    this.#record(kind, { ...file, zone: held ?? file.zone })
    const configured = [...places.guard, ...places.outbound, ...places.external, ...places.workspace].map(realFolder)
    const inner = configured.filter((path) => path !== file.path && isInside(path, file.path))
    const found = disposable && inner.length === 0 ? undefined : survey(contents)
    this.findings.spend((found?.entries ?? 0) / 4)
    for (const path of inner) this.#record(kind, judge(path, places))
    for (const path of found?.protectedPaths ?? []) {
      const each = judge(`${file.path}/${path}`, places)
      this.#record(kind, { ...each, zone: zoneHeldBy(each.path, places) ?? each.zone })
    }
    return found?.complete ?? true
  }
}
