import type { Act, Places } from '../acts.ts'
import { type Entry, entryAt, resolvePath } from '../path-resolve.ts'

/** A step is a word, a few hundred characters or a folder entry. Typical commands take under a hundred. */
const MAX_STEPS = 40_000

/** Thrown to abandon a command that would take too long to follow. */
export class TooComplex extends Error {}

function detailOf(act: Act): string {
  if ('file' in act)
    return `${act.file.zone} ${'creates' in act} ${'sweptFrom' in act && act.sweptFrom} ${act.file.path}`
  if (act.kind === 'fetch') return act.url
  if (act.kind === 'send') return act.hosts.join(' ')
  if (act.kind === 'install') return act.inputs.join(' ')
  return act.kind === 'opaque' ? String(act.runner) : ''
}

/** All that one analysis has found, and the changes that the command makes to the disk as it goes. */
export class Findings {
  readonly places: Places
  readonly acts: Act[] = []
  /** Symbolic links that it makes: where each lies, and its target. */
  readonly links: Map<string, string>
  /** What it moves or copies whole, links included: the new path, and the old. */
  readonly copies: Map<string, string>
  /** Paths that it creates or changes, and the folders above them. */
  readonly written = new Set<string>()
  /** The files that it changes, in order, and those that get what a remote server sent. */
  readonly edits: string[] = []
  readonly downloads = new Set<string>()
  /** The variables that it sets or unsets, anywhere. */
  readonly assigned = new Set<string>()
  /** What it will have written by its end, if an earlier pass found that out. */
  readonly foreseen: ReadonlySet<string>
  /** Whether it has a pattern that is matched against files. */
  matchedFiles = false
  /** What the disk has said so far. */
  readonly disk: Map<string, Entry>
  readonly #seen = new Set<string>()
  #steps = 0

  constructor(places: Places, earlier?: Findings) {
    this.places = places
    this.links = new Map(earlier?.links)
    this.copies = new Map(earlier?.copies)
    this.disk = earlier?.disk ?? places.disk ?? new Map()
    this.foreseen = earlier?.written ?? this.written
  }

  /** A recorded conversation ran on another disk, so nothing can be learned from this one. */
  get isRecorded(): boolean {
    const [root] = this.places.workspace
    return root !== undefined && !this.exists(root)
  }

  /** Whether anything is at a path. The disk is asked once. */
  exists(path: string): boolean {
    return entryAt(path, this.disk) !== false
  }

  /** Looks along the way to a folder or a program, since an approval is bound to the links that were seen. */
  trace(path: string): void {
    this.spend(path.length / 16)
    resolvePath(path, '/', { seen: this.disk })
  }

  add(act: Act): void {
    const key = `${act.kind} ${act.rule} ${detailOf(act)}`
    if (this.#seen.has(key)) return
    this.#seen.add(key)
    this.acts.push(act)
  }

  /** Only a sandbox can bound what this does, but nothing suggests that its output is someone else's text. */
  unproven(rule: string): void {
    this.add({ kind: 'opaque', runner: true, rule })
  }

  opaque(rule: string): void {
    this.add({ kind: 'opaque', runner: false, rule })
  }

  noteWritten(path: string): void {
    this.edits.push(path)
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) this.written.add(path.slice(0, end))
  }

  spend(steps: number): void {
    this.#steps += steps
    if (this.#steps > MAX_STEPS) throw new TooComplex()
  }
}
