import { dirname } from 'node:path/posix'
import type { FileRef } from '../acts.ts'
import { entriesOf, survey } from '../path-contents.ts'

import { peek, resolvePath } from '../path-resolve.ts'
import { isDependency, isInside, isSteering, judge, locate, realFolder, sweepOf, zoneHeldBy } from '../paths.ts'
import { PIPE } from './expand.ts'
import type { Findings } from './findings.ts'
import { isLoopback } from './hosts.ts'
import { BELOW, baseName, isLiteral, isUnknown, LOOSE, shown, words } from './marks.ts'

/** Acts that need no detail. */
export type PlainKind = 'reveal' | 'search' | 'loopback' | 'destroy' | 'steer' | 'critical' | 'guard'

const MAX_SURVEYED = 2000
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
  /** It passes over the folders of these names. */
  excluded?: readonly string[]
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
    const { places, links, copies, disk: seen } = this.findings
    const targets: Target[] = []
    for (const full of this.absolute(path)) {
      this.findings.spend(10 + full.length / 16 + copies.size)
      const below = full.indexOf(BELOW)
      const anywhere = isUnknown(full) || (below >= 0 && full.includes('..', below))
      const known = anywhere ? 'unknown' : isLiteral(full) ? 'exactly' : 'below'
      const name = shown(full)
      const file = locate(name, places, { follow, seen })
      for (const [copy, original] of copies) {
        if (!isInside(file.path, copy)) continue
        const through = resolvePath(original + file.path.slice(copy.length), '/', { follow, links, seen })
        const recopied = [...copies.keys()].some((other) => other !== copy && isInside(original, other))
        if (through.aliases.length > 0 || recopied) this.findings.unproven('path through a moved link')
      }
      // Making a link can fail, so the path is judged both with and without it.
      targets.push({ file, known })
      if (links.size > 0) targets.push({ file: locate(name, places, { follow, links, seen }), known })
    }
    return targets
  }

  read(path: string, descent?: Descent): void {
    if (path === '-' || SOURCES.test(path) || path.startsWith(PIPE) || this.#isSocket(path)) return
    for (const { file, known } of this.targets(path)) {
      if (known === 'unknown' && !descent?.namesOnly) this.findings.unproven('computed file name')
      const external = file.external || known === 'unknown'
      this.#record('read', { ...file, external, secret: file.secret && !descent?.namesOnly })
      if (known === 'below') this.#descend(dirname(file.path.slice(0, file.path.indexOf('*') + 1)), descent ?? {})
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

  /** Replaces a file's content with nothing, which destroys it as surely as removing it would. */
  wipe(path: string): void {
    const { isRecorded } = this.findings
    const holdsData = ({ file }: Target) => (isRecorded ? file.zone === 'workspace' : peek(file.path)?.isFile())
    const destroys = this.targets(path).some(holdsData)
    this.edit(path, { creates: !destroys })
    if (destroys) this.remove(path)
  }

  edit(path: string, { follow = true, creates = false, inPlace = false } = {}): void {
    if (SINKS.test(path) || path === PIPE || this.#isSocket(path)) return
    for (const { file, known } of this.targets(path, follow)) {
      if (known !== 'exactly' || DESCRIPTORS.test(file.path)) this.findings.unproven('computed file name')
      if (RAW_DEVICES.test(file.path)) this.act('critical', 'writing to a raw device')
      if (!SINKS.test(file.path)) this.#record('edit', file, creates && known === 'exactly', inPlace)
    }
  }

  /** Changes a folder and all that is in it. With `from`, what is in it comes from there. */
  editTree(path: string, { from, creates = false }: { from?: string; creates?: boolean } = {}): void {
    for (const { file, known } of this.targets(path, from !== undefined)) {
      if (known !== 'exactly') this.findings.unproven('computed file name')
      this.#record('edit', this.#asFolder(file), creates && known === 'exactly')
      this.#touchContents('edit', file, from)
    }
  }

  remove(path: string): void {
    for (const { file, known } of this.targets(path, false)) {
      this.#record('remove', known === 'exactly' ? this.#asFolder(file) : file)
      if (known === 'exactly') this.#touchContents('remove', file)
      else if (!this.#staysInScratch(path, file) || known === 'unknown') this.act('destroy')
    }
  }

  /** Reports an act on all of the home or of a system folder. Returns whether it is one. */
  checkScope({ path }: FileRef): boolean {
    const folder = path.replace(/\/\*$/, '') || '/'
    const sweeping = isInside(realFolder(this.findings.places.userHome), folder) || SYSTEM_FOLDERS.has(folder)
    if (sweeping) this.act('critical', `${this.rule} on the home or a system folder`)
    return sweeping
  }

  #record(kind: 'read' | 'edit' | 'remove', file: FileRef, creates = false, inPlace = false): void {
    if (kind === 'edit') this.findings.noteWritten(file.path)
    this.findings.add({ kind, file, rule: this.rule, ...(creates && { creates }), ...(inPlace && { inPlace }) })
  }

  #isSocket(path: string): boolean {
    const host = SOCKET.exec(path)?.[1]
    if (host !== undefined) this.contact([host])
    return host !== undefined
  }

  /** The folders with a zone of their own that lie below this one. */
  #configuredBelow(folder: string): string[] {
    const { guard, outbound, external, workspace } = this.findings.places
    return [...guard, ...outbound, ...external, ...workspace]
      .map(realFolder)
      .filter((it) => it !== folder && isInside(it, folder))
  }

  /** Whether a path that is computed only in its last part can name nothing but scratch. */
  #staysInScratch(path: string, file: FileRef): boolean {
    const folder = dirname(file.path)
    return (
      file.zone === 'scratch' &&
      !path.includes(LOOSE) &&
      !folder.includes('*') &&
      this.#configuredBelow(folder).length === 0
    )
  }

  /** Reports the folders below this one that are not of a piece with it. */
  #descend(folder: string, { enters, skipsHidden = false, excluded = [], namesOnly }: Descent): void {
    const { places } = this.findings
    const reaches = (path: string) => isInside(path, folder) && !(skipsHidden && path.includes('/.', folder.length - 1))
    const inner = [...places.external, ...(namesOnly ? [] : [`${places.userHome}/.ssh`])]
      .map(realFolder)
      .filter(reaches)
    for (const { name } of enters ? entriesOf(folder) : []) {
      if (isDependency(name) && enters?.(name)) inner.push(`${folder}/${name}`)
    }
    for (const path of inner) this.#record('read', judge(path, places))
    if (namesOnly) return
    const skips = (name: string) => (skipsHidden && name.startsWith('.')) || excluded.includes(name)
    for (const act of sweepOf(folder, places, skips)) this.findings.add(act)
    // Where that is not refused, the sandbox keeps the guard's keys out of a tainted session.
    const nearKeys = places.guard.map(realFolder).some((it) => reaches(it) && !isDependency(it))
    if (nearKeys) this.findings.unproven("reading a folder that holds the guard's")
  }

  /** A folder such as `.claude` is as protected as the files that belong in it. */
  #asFolder(file: FileRef): FileRef {
    // A person may really want to empty their home, so that is put to them, though the guard's goes with it.
    if (file.zone === 'guard' || this.checkScope(file)) return file
    return { ...file, zone: zoneHeldBy(file.path, this.findings.places) ?? file.zone }
  }

  /** Records an act on the protected files in a folder, or on those that will be there once `from` is. */
  #touchContents(kind: 'edit' | 'remove', folder: FileRef, from?: string): void {
    if (this.checkScope(folder)) return
    const { places } = this.findings
    const configured = this.#configuredBelow(folder.path)
    for (const path of configured) this.#record(kind, judge(path, places))
    // What lies in scratch or among dependencies steers nothing.
    if (configured.length === 0 && (folder.zone === 'scratch' || folder.zone === 'dependency')) return
    const isProtected = (path: string) => {
      this.findings.spend(0.25)
      return baseName(path) === '.git' || isSteering(path)
    }
    const { found, complete } = survey(from ?? folder.path, isProtected, MAX_SURVEYED)
    if (!complete && kind === 'edit') this.findings.unproven('folder too large to check')
    // Settings in a new folder govern no session yet, so making them only steers.
    const isNew = from !== undefined && !peek(folder.path)
    for (const path of found) {
      const file = this.#asFolder(judge(`${folder.path}/${path}`, places))
      this.#record(kind, isNew && file.zone === 'guard' ? { ...file, zone: 'steering' } : file)
    }
  }
}
