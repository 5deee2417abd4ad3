import type { Call } from '../call.ts'
import { isArbitrary } from '../marks.ts'

/** These run commands, open files or sockets, or load code, wherever they stand. `@` calls a function by name. */
const REACHES_OUT = /system|getline|ARG[VC]|SYMTAB|extension|@[\sA-Za-z_\\]|\\\n/

/** A string, or a regular expression where only one can stand. Those with a slash in brackets are left out. */
const LITERAL = /"(?:[^"\\\n]|\\.)*"|(?<=(?:^|[(,~!{;&|\n])[ \t]{0,8})\/(?:[^/\\[\n]|\\.|\[[^\]/\\[\n]+\])+\//g
const MAX_LENGTH = 4096

/** Whether `print` may be sent to a file or a command. */
function redirectsOutput(program: string): boolean {
  const bare = program.replace(LITERAL, '0')
  // Past a stray slash or a comment, what looked like a string may not be one.
  const certain = !/["#]/.test(bare) && (!bare.includes('/') || !/[|>]/.test(program.slice(program.indexOf('/'))))
  const code = certain ? bare : program
  if (code.replaceAll('||', '').includes('|')) return true
  return (certain ? code.split(/[;}]/) : [code]).some(
    (it) => it.includes('print') && it.includes('>', it.indexOf('print')),
  )
}

export function awk(call: Call): void {
  const options = call.parse('+ -Fv= --field-separator= --assign= --posix --csv -fiEle!')
  const operands = [...options.operands]
  const program = options.has('-f', '-E', '-e') ? '' : (operands.shift() ?? '')
  if (isArbitrary(program) || program.length > MAX_LENGTH || REACHES_OUT.test(program) || redirectsOutput(program)) {
    call.interpret(program)
  }
  if (program.includes('ENVIRON')) call.act('reveal')
  for (const file of operands.filter((operand) => !/^[A-Za-z_]\w*=/.test(operand))) {
    // To gawk, `/inet/tcp/0/host/80` is a socket.
    if (file.startsWith('/inet')) call.send()
    else call.read(file)
    if (options.values('-i').includes('inplace')) call.edit(file)
  }
}
