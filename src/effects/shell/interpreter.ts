import {
  type AndOr,
  type Command,
  type CompoundList,
  type For,
  type ParsedScript,
  type Pipeline,
  type PipelineNode,
  parse,
  type Select,
  type Statement,
} from 'unbash'
import { Actor } from './actor.ts'
import { positionals } from './call.ts'
import { checkTest } from './conditions.ts'
import { dispatch } from './dispatch.ts'
import { assignedValue, expandArithmetic, expandText, expandWord } from './expand.ts'
import { type Findings, TooComplex } from './findings.ts'
import { BELOW, blurred, DOWNLOADED, isLiteral, LOOSE, UNKNOWN } from './marks.ts'
import { checkCode } from './mentions.ts'
import { redirect } from './redirect.ts'
import type { Outcome, Shell } from './shell.ts'
import { join, type State } from './state.ts'
import { checkAssignment, isName } from './variables.ts'

type Node = PipelineNode | AndOr | CompoundList

const MAX_DEPTH = 100
/** Variables whose value other programs run as a command. */
const RUNS_VALUE = /(?:PAGER|EDITOR|_COMMAND|_EXTERNAL_DIFF)$/
const PRINTS_NOTHING = /^(?:|:|true|cat \/dev\/null|echo -n ?|printf )$/

/** What opens a construct that the parser may have to search to the end for. `$(date)` and `${name}` are closed at once. */
const OPENER = /[$<>]\((?![\w ./-]{0,64}\))|\$\{(?![\w.]{0,64}\})|<<|\(\(/g

/** The parser reads on from each opener, so that unclosed ones take it quadratic time. That is paid for beforehand. */
const parsingCost = (code: string) => (code.length / 256) * (1 + (code.match(OPENER)?.length ?? 0))

/** Follows a script down every branch, with marks in place of what only running it would tell. */
export class Interpreter implements Shell {
  readonly findings: Findings
  state: State
  stdin = UNKNOWN
  readonly #functions = new Map<string, Node>()
  /** The functions being followed, each with the number of forks that were open when it was called. */
  readonly #active = new Map<string, number>()
  readonly #called = new Set<string>()
  /** The states in which a `break`, `continue` or `return` was met, joined. */
  #jumped: State | undefined
  #forks = 0
  #depth = 0

  constructor(findings: Findings) {
    this.findings = findings
    this.state = { cwds: [findings.places.cwd], variables: new Map() }
  }

  /** Follows a whole command line. A function that it never calls is followed too, since a later one may. */
  follow(source: string): void {
    this.evaluate(source)
    for (const name of this.#functions.keys()) if (!this.#called.has(name)) this.#callFunction(name, [])
  }

  evaluate(code: string): string {
    this.findings.spend(parsingCost(code))
    this.#shareInput()
    const script = parse(code)
    if (script.errors?.length) checkCode(code, new Actor(this.findings, 'syntax error', this.state.cwds))
    return this.#script(script)
  }

  substitute(script: ParsedScript | undefined): string {
    this.#shareInput()
    const output = this.subshell(() => this.#script(script))
    let end = output.length
    while (output[end - 1] === '\n') end--
    // A list of paths may be empty or have many lines, so what it is joined to is no longer below its folder.
    return output.slice(0, end) + (output.includes(BELOW) ? LOOSE : '')
  }

  subshell<T>(body: () => T): T {
    const { state, stdin } = this
    const result = body()
    this.state = state
    this.stdin = stdin
    return result
  }

  assign(name: string, value: string, exported = false): void {
    checkAssignment(name, value, exported, this.findings)
    this.findings.spend(this.state.variables.size / 8)
    this.state = { ...this.state, variables: new Map(this.state.variables).set(name, value) }
  }

  jump(): void {
    this.#jumped = join(this.state, this.#jumped)
  }

  run(argv: readonly string[]): Outcome {
    this.findings.spend(1 + argv.length / 8)
    const [name, ...args] = argv
    if (name === undefined) return { prints: UNKNOWN }
    return this.#nested(() => {
      if (!this.#functions.has(name)) return dispatch(argv, this)
      this.#callFunction(name, args)
      // The definition may lie in a branch that is not taken.
      return { prints: blurred(this.subshell(() => dispatch(argv, this)).prints) }
    })
  }

  #nested<T>(body: () => T): T {
    if (++this.#depth > MAX_DEPTH) throw new TooComplex()
    const result = body()
    this.#depth--
    return result
  }

  #script(script: ParsedScript | undefined): string {
    if (!script || script.errors?.length) this.findings.opaque('syntax error')
    return this.#statements(script?.commands ?? [])
  }

  #statements(statements: readonly Statement[]): string {
    const outputs = statements.map(({ command, background }) =>
      background ? this.#fork(command) : this.#settled(command),
    )
    return outputs.length === 1 ? (outputs[0] ?? UNKNOWN) : blurred(outputs.join(''))
  }

  /** Follows a node whose success decides nothing. */
  #settled(node: Node): string {
    const { prints, failed } = this.#visit(node)
    this.#merge(failed)
    return prints
  }

  #merge(other: State | undefined): void {
    if (other && other !== this.state) this.findings.spend(this.state.variables.size / 4)
    this.state = join(this.state, other)
  }

  /** Follows a node that may be skipped. */
  #maybe(node: Node): string {
    const before = this.state
    const prints = this.#settled(node)
    this.#merge(before)
    return prints
  }

  #fork(node: Node): string {
    this.#forks++
    const { prints } = this.subshell(() => this.#visit(node))
    this.#forks--
    return prints
  }

  #visit(node: Node): Outcome {
    this.findings.spend(1)
    return this.#nested(() => {
      if (node.type === 'Command') return this.#command(node)
      if (node.type === 'AndOr') return this.#andOr(node)
      if (node.type === 'Pipeline') return { prints: this.#pipeline(node) }
      if (node.type === 'CompoundList') return { prints: this.#statements(node.commands) }
      this.#shareInput()
      return { prints: blurred(this.#compound(node) ?? '') }
    })
  }

  #compound(node: Exclude<Node, Command | AndOr | Pipeline | CompoundList>): string | undefined {
    switch (node.type) {
      case 'Subshell':
      case 'Coproc':
        if (node.type === 'Coproc') this.findings.unproven('coproc')
        return this.subshell(() => this.#settled(node.body))
      case 'BraceGroup':
        return this.#settled(node.body)
      case 'Redirected':
        return this.#withInput(() => {
          redirect(node.redirects, this)
          return this.#maybe(node.command)
        })
      case 'If':
        this.#settled(node.clause)
        for (const branch of [node.then, ...node.elif.flatMap((it) => [it.clause, it.then])]) this.#maybe(branch)
        return node.else && this.#maybe(node.else)
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) expandText(word, this)
        return node.items.map((item) => this.#maybe(item.body)).join('')
      case 'For':
      case 'Select':
        this.#for(node)
        break
      case 'While':
        this.#repeat(() => [this.#settled(node.clause), this.#maybe(node.body)])
        break
      case 'ArithmeticFor':
        expandArithmetic(node.initialize, this)
        this.#repeat(() => [
          expandArithmetic(node.test, this),
          this.#settled(node.body),
          expandArithmetic(node.update, this),
        ])
        break
      case 'ArithmeticCommand':
        expandArithmetic(node.expression, this)
        break
      case 'TestCommand':
        checkTest(node.expression, this)
        break
      case 'Function':
        // It may take the name of a known command, in a shell that outlives this line.
        this.findings.unproven('function definition')
        if (this.#functions.has(node.name.value)) this.#callFunction(node.name.value, [])
        this.#functions.set(node.name.value, node.body)
    }
    return undefined
  }

  /** With several readers, any part of a known input may be gone by the time that one of them starts. */
  #shareInput(): void {
    if (isLiteral(this.stdin)) this.stdin = UNKNOWN
  }

  #withInput<T>(body: () => T): T {
    const { stdin } = this
    const result = body()
    this.stdin = stdin
    return result
  }

  #command(node: Command): Outcome {
    const argv: string[] = []
    // On Node 20, `flatMap` would take longer than expanding the words.
    for (const arg of node.name ? [node.name, ...node.args] : []) {
      if (arg.type === 'Word') for (const word of expandWord(arg, this)) argv.push(word)
      else argv.push(`${arg.name}=${assignedValue(arg, this)}`)
    }
    for (const item of node.prefix) {
      if (item.type !== 'Assignment') continue
      const value = assignedValue(item, this)
      if (argv.length === 0) this.assign(item.name, value)
      else if (item.name !== 'IFS' || argv[0] !== 'read') {
        checkAssignment(item.name, value, true, this.findings)
        if (RUNS_VALUE.test(item.name)) this.subshell(() => this.evaluate(value))
      }
    }
    return this.#withInput(() => {
      const before = this.state
      const { edits, downloads } = this.findings
      const earlier = edits.length
      const intact =
        node.redirects.length === 0 || redirect(node.redirects, this, PRINTS_NOTHING.test(argv.slice(0, 3).join(' ')))
      const outcome = this.run(argv)
      if (outcome.prints.includes(DOWNLOADED)) for (const path of edits.slice(earlier)) downloads.add(path)
      // A redirection that fails skips the command.
      return intact ? outcome : { prints: blurred(outcome.prints), failed: join(before, outcome.failed) }
    })
  }

  #andOr({ commands, operators }: AndOr): Outcome {
    let failed: State | undefined
    let prints = ''
    for (const [at, command] of commands.entries()) {
      const succeeded = this.state
      if (operators[at - 1] === '||') this.state = failed ?? succeeded
      const outcome = this.#visit(command)
      failed = join(outcome.failed ?? this.state, operators[at - 1] === '&&' ? failed : undefined)
      if (operators[at - 1] === '||') this.#merge(succeeded)
      prints = blurred(prints, outcome.prints)
    }
    return { prints, failed }
  }

  #pipeline({ commands }: Pipeline): string {
    return this.#withInput(() => {
      // zsh runs the last command in this shell, and bash in another.
      for (const command of commands.slice(0, -1)) this.stdin = this.#fork(command)
      const last = commands.at(-1)
      return last ? this.#maybe(last) : UNKNOWN
    })
  }

  /** Follows a loop's body until another turn would tell nothing new. */
  #repeat(turn: () => unknown): void {
    for (let entry: State | undefined; entry !== this.state; ) {
      entry = this.state
      this.#catchJumps(turn)
      this.state = join(entry, this.state)
    }
  }

  #catchJumps(body: () => unknown): void {
    const outer = this.#jumped
    this.#jumped = undefined
    body()
    const inner: State | undefined = this.#jumped
    this.#merge(inner)
    // `break 2` leaves the next loop out as well.
    this.#jumped = inner ? join(inner, outer) : outer
  }

  #for({ type, name, wordlist, body }: For | Select): void {
    const values = wordlist?.flatMap((word) => expandWord(word, this)) ?? [UNKNOWN]
    if (type === 'Select') values.push(UNKNOWN)
    for (const value of values) {
      const turn = () => {
        this.assign(name.value, value.includes(LOOSE) && !value.includes(BELOW) ? blurred(value) : value)
        this.#settled(body)
      }
      if (isLiteral(value)) this.#catchJumps(turn)
      else this.#repeat(turn)
    }
  }

  #callFunction(name: string, args: readonly string[]): void {
    const body = this.#functions.get(name)
    const forksAtCall = this.#active.get(name)
    if (forksAtCall !== undefined && this.#forks > forksAtCall)
      this.findings.add({ kind: 'critical', rule: 'fork bomb' })
    if (!body || forksAtCall !== undefined) return
    this.#called.add(name)
    this.#active.set(name, this.#forks)
    const before = this.state
    const named = [...before.variables].filter(([variable]) => isName(variable))
    this.state = { ...before, variables: new Map([...named, ...positionals([name, ...args])]) }
    this.#catchJumps(() => this.#settled(body))
    this.#merge(before)
    this.#active.delete(name)
  }
}
