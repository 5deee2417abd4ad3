import { ENOTDIR, Entry, errno, exists, FILE, FOLDER, failTo, readFolder } from './files'
import { Regex } from './regex'
import { bytesOf, counted, elapsedMs, note } from './system'

const within = (folder: string, name: string): string => (folder === '.' ? name : `${folder}/${name}`)

export class Node {
  /** From the granted folder. */
  path: string = ''
  /** The folder in which it was found. */
  parent: string = ''
  /** From where the walk began. */
  below: string = '.'
  type: u8 = 0
  depth: i32 = 0
}

/** Walks a folder in the order of its names. It follows no symlink. */
export class Tree {
  private readonly start: string
  /** What the caller calls the start. */
  private readonly shown: string
  private readonly depth: i32
  private readonly glob: Regex
  private readonly excludes: bool
  private readonly unentered: string[]
  private readonly budgetMs: i32
  private readonly pending: Node[] = []
  private readonly skipped: string[] = []
  private unreadable: i32 = 0
  private isLate: bool = false

  /**
   * The words are: start, its shown name, depth, a pattern for paths (after a `!`, for those to leave out), names not
   * to enter, and milliseconds.
   */
  constructor(words: string[]) {
    this.start = words[0]
    this.shown = words[1]
    this.depth = i32.parse(words[2])
    const excludes = words[3].startsWith('!')
    this.excludes = excludes
    this.glob = new Regex(words[3].slice(i32(excludes)), false)
    this.unentered = words[4].split('/')
    this.budgetMs = i32.parse(words[5])
    if (!this.enter({ path: this.start })) {
      if (errno !== ENOTDIR || !exists(this.start)) failTo('read')
      this.pending.push({ path: this.start, parent: this.start, type: FILE })
    }
  }

  nameOf(node: Node): string {
    return node.depth === 0 ? this.shown : within(this.shown, node.below)
  }

  /** The next entry whose path fits the pattern. */
  next(): Node | null {
    while (this.pending.length > 0) {
      this.isLate = elapsedMs() > this.budgetMs
      if (this.isLate) break
      const node = this.pending.pop()
      if (node.type === FOLDER && node.depth < this.depth) this.descend(node)
      const below = bytesOf(node.below)
      const fits = this.glob.find(below, 0, below.length) >= 0
      if (node.depth === 0 || fits !== this.excludes) return node
    }
    return null
  }

  /** Says what was left out, so that no result is taken for more than it is. */
  report(): void {
    if (this.skipped.length > 0) note(`Not entered unless given as the path: ${this.skipped.join(', ')}.`)
    if (this.unreadable > 0) note(`${counted(this.unreadable, 'folder')} could not be read.`)
    if (this.isLate) note('Time ran out before the end. Give a narrower path.')
  }

  private descend(node: Node): void {
    const name = node.path.slice(node.path.lastIndexOf('/') + 1)
    if (!this.unentered.includes(name)) this.unreadable += i32(!this.enter(node))
    else if (!this.skipped.includes(name)) this.skipped.push(name)
  }

  private enter(folder: Node): bool {
    const entries: Entry[] | null = readFolder(folder.path)
    if (!entries) return false
    for (let index = entries.length - 1; index >= 0; index--) {
      const name = entries[index].name
      const path = within(folder.path, name)
      const below = within(folder.below, name)
      this.pending.push({ path, parent: folder.path, below, type: entries[index].type, depth: folder.depth + 1 })
    }
    return true
  }
}
