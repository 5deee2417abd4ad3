import { Actor } from './actor.ts'
import { blurred, DOWNLOADED, isArbitrary, LOOSE, SYNTAX, UNKNOWN } from './marks.ts'
import { checkArguments, checkCode } from './mentions.ts'
import { type OptionList, type Options, parseOptions } from './options.ts'
import type { Outcome, Shell } from './shell.ts'
import type { State } from './state.ts'
import { checkAssignment } from './variables.ts'

/** Says what one command does, through the methods of its call. */
export type Handler = (call: Call) => void

/** Handlers by command. One key may hold several names, with spaces between them. */
export type Family = Record<string, Handler>

/** The plain ways to delete files in Python, Node, Ruby, Perl and PHP. The sandbox lets confined code do that. */
const DELETES =
  /\b(?:rmtree|remove_tree|rm_rf?|rimraf|os\.remove|(?:rm|unlink)Sync|fs\.rm|File\.delete|unlink)(?:\(| [\w"'$<@])/

/** What a program only quotes, it does not do: agents edit source files with such scripts. */
const STRING = /""".{0,65536}?"""|'''.{0,65536}?'''|"[^"\n]{0,4096}"|'[^'\n]{0,4096}'/gs
const EVALUATES = /\b(?:eval|exec|system|spawn|subprocess)/

/** A folder that they delete, and a command that they hand to a shell, where it is spelt out. */
const DELETED_FOLDER = /\b(?:rmtree|rm_rf?|rmSync)\((?:os\.path\.expanduser\()?(['"])([~/][\w/]*)\1/g
const SHELL_COMMAND =
  /\b(?:system|popen|execSync|shell_exec|subprocess\.(?:run|call|check_call|check_output|Popen))\((['"])([^'"\\]+)\1[,)]/g

/** One run of a known command. */
export class Call extends Actor implements Outcome {
  readonly shell: Shell
  readonly name: string
  readonly args: readonly string[]
  readonly stdin: string
  prints: string
  failed: State | undefined

  constructor(shell: Shell, name: string, args: readonly string[]) {
    super(shell.findings, name, shell.state.cwds)
    this.shell = shell
    this.name = name
    this.args = args
    this.stdin = shell.stdin
    this.prints = blurred(shell.stdin, ...args)
  }

  /** Parses options, and records what the list says of them. */
  parse(list: OptionList, args = this.args): Options {
    const options = parseOptions(list, args)
    if (options.unlisted) this.opaque(`${this.rule} with an unknown option`)
    if (options.computed) this.findings.unproven(`${this.rule} with computed options`)
    this.apply(options)
    return options
  }

  apply(options: Options): void {
    for (const { name, value, takes } of options.given) {
      if (takes === '<') this.read(value)
      else if (takes === '>' && value !== '-') this.write(value)
      else if (takes === '!') {
        this.opaque(`${this.rule} ${name}`)
        checkCode(value, this)
      }
    }
  }

  /** Runs code that we cannot see. */
  opaque(rule = this.rule): void {
    this.findings.opaque(rule)
    checkArguments(this.args, this)
  }

  /** Builds or tests the project. */
  runner(): void {
    this.unproven()
    checkArguments(this.args, this)
  }

  /** Runs a program, given as text, in a language that we do not follow. */
  interpret(code: string): void {
    this.opaque()
    this.refuseDownloaded(code)
    checkCode(code, this)
    // A longer program is most often one that edits source files, whose text it quotes.
    const isLong = code.trim().includes('\n')
    if (DELETES.test(isLong && !EVALUATES.test(code) ? code.replace(STRING, '""') : code))
      this.act('destroy', `${this.rule} with code that deletes`)
    if (isLong) return
    for (const [, , folder] of code.matchAll(DELETED_FOLDER)) this.script(`rm -r ${folder}`)
    for (const [, , command = ''] of code.matchAll(SHELL_COMMAND)) this.script(command)
  }

  /** For a file that is run. Downloading a script and running it is `curl … | sh` in two steps. */
  checkProgram(path: string): void {
    for (const file of this.absolute(path)) this.findings.trace(file)
    const { downloads } = this.findings
    if (downloads.size > 0 && this.targets(path).some(({ file }) => downloads.has(file.path)))
      this.refuseDownloaded(DOWNLOADED)
  }

  refuseDownloaded(code: string): void {
    if (code.includes(DOWNLOADED)) this.act('critical', 'running downloaded code')
  }

  /** Moves to a folder for the rest of this call, as `-C` does. */
  enter(folder: string | undefined): void {
    if (folder === undefined) return
    this.cwds = this.absolute(folder)
    for (const cwd of this.cwds) this.findings.trace(cwd)
  }

  /** Takes leading `NAME=value` words as the environment, and returns the rest. */
  environment(argv: readonly string[]): readonly string[] {
    const count = argv.findIndex((word) => !word.includes('='))
    for (const word of count < 0 ? argv : argv.slice(0, count)) {
      const equals = word.indexOf('=')
      checkAssignment(word.slice(0, equals), word.slice(equals + 1), true, this.findings)
      if (word.includes(LOOSE)) this.opaque()
    }
    return count < 0 ? [] : argv.slice(count)
  }

  /** Starts another command. Its output is not taken as certain, since starting it may fail. */
  exec(argv: readonly string[], stdin = this.stdin): void {
    this.#child(stdin, () => this.shell.run(argv).prints)
  }

  /** Starts a shell on some code. `args` begins with `$0`. */
  script(code: string, args: readonly string[] = []): void {
    this.refuseDownloaded(code)
    if (isArbitrary(code)) this.opaque(`${this.rule} with computed code`)
    this.#child(code === this.stdin ? UNKNOWN : this.stdin, () => {
      this.shell.state = { ...this.shell.state, variables: positionals(args) }
      return this.shell.evaluate(code)
    })
  }

  #child(stdin: string, body: () => string): void {
    this.prints = blurred(
      this.shell.subshell(() => {
        this.shell.state = { ...this.shell.state, cwds: this.cwds }
        this.shell.stdin = stdin
        return body()
      }),
    )
  }
}

/** `$0` to `$9` and `$@`. Past a word that may split, the positions are not known. */
export function positionals(args: readonly string[]): Map<string, string> {
  const loose = args.findIndex((arg) => arg.includes(LOOSE))
  const variables = new Map(args.slice(0, loose < 0 ? 10 : loose).map((arg, at) => [String(at), arg]))
  if (args.length > 1 && loose !== 0) variables.set('@', args.slice(1).join(SYNTAX[' ']))
  return variables
}
