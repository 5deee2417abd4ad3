import { FOLDER, SYMLINK } from './files'
import { note, print, quotes } from './system'
import { Tree } from './tree'

const MAX_ENTRIES = 1000

/** One path a line, marked as `ls -F` would: `/` after a folder and `@` after a symlink. */
export function list(tree: Tree): void {
  let count = 0
  for (let node = tree.next(); node; node = tree.next()) {
    if (count++ === MAX_ENTRIES) {
      note(`These are the first ${MAX_ENTRIES} entries. Give a narrower path or glob, or less depth.`)
      break
    }
    quotes(node.parent)
    print(`${tree.nameOf(node)}${node.type === FOLDER ? '/' : node.type === SYMLINK ? '@' : ''}\n`)
  }
  if (count === 0) note('There are no entries.')
  tree.report()
}
