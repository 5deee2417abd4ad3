// The file tools, as one WASI command whose first argument names the tool. The granted folder is descriptor 3.
import { edit } from './edit'
import { makeParents, replaceFile } from './files'
import { list } from './list'
import { read } from './read'
import { Regex } from './regex'
import { search } from './search'
import { commandLine, counted, fail, input, print, textOf } from './system'
import { Tree } from './tree'

function write(path: string, draft: string, bytes: Uint8Array): void {
  makeParents(path)
  replaceFile(path, draft, bytes)
  print(`Wrote ${counted(bytes.length, 'byte')}.`)
}

/** The input is the old text and then the new. */
function editWith(words: string[], both: Uint8Array): void {
  const cut = i32.parse(words[2])
  edit(words[0], words[1], textOf(both.subarray(0, cut)), textOf(both.subarray(cut)), words[3] === 'true')
}

function main(argv: string[]): void {
  const tool = argv.length > 1 ? argv[1] : ''
  const words = argv.slice(2)
  if (tool === 'read') read(words[0], i32.parse(words[1]), i32.parse(words[2]), i32.parse(words[3]))
  else if (tool === 'write') write(words[0], words[1], input())
  else if (tool === 'edit') editWith(words, input())
  else if (tool === 'list') list(new Tree(words))
  else if (tool === 'search') search(new Tree(words), new Regex(textOf(input()), words[6] === 'true'))
  else fail('The first argument is one of read, write, edit, list and search.')
}

main(commandLine())
