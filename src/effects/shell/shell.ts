import type { ParsedScript } from 'unbash'
import type { Findings } from './findings.ts'
import type { State } from './state.ts'

/** How a command ends. */
export interface Outcome {
  /** Its output, without the last newline. */
  prints: string
  /** The state if it fails, where that differs from the state if it succeeds. */
  failed?: State | undefined
}

/** The interpreter, as words and commands see it. */
export interface Shell {
  readonly findings: Findings
  state: State
  /** What the current command would read from its standard input. */
  stdin: string
  assign(name: string, value: string, exported?: boolean): void
  /** Notes a `break`, `continue` or `return`: what follows it may be skipped. */
  jump(): void
  /** Follows a substitution in a subshell, and returns its output. */
  substitute(script: ParsedScript | undefined): string
  /** Follows code in this shell, as `eval` does. */
  evaluate(code: string): string
  /** Follows one command whose words are already expanded. */
  run(argv: readonly string[]): Outcome
  /** Follows `body`, then undoes its changes to the state. */
  subshell<T>(body: () => T): T
}
