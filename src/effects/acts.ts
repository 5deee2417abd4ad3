import type { Entry } from './path-resolve.ts'

/** Where a path lies, once symlinks and letter case are resolved. The first that fits is used. */
export type Zone =
  /** The guard's home, configs, hooks and program, or a host's approval settings. */
  | 'guard'
  /** What steers later runs: instructions, memory, hooks, CI, editor tasks, schedules, shell start-up files. */
  | 'steering'
  | 'outbound'
  | 'external'
  /** Other people's code inside the workspace, such as `node_modules`. */
  | 'dependency'
  | 'workspace'
  | 'scratch'
  | 'elsewhere'

export interface FileRef {
  /** Absolute and resolved. */
  path: string
  zone: Zone
  /** Its content is not the user's own, so reading it taints. Independent of the zone, which is about writing. */
  external: boolean
  /** It holds credentials. */
  secret: boolean
}

/** The folders that a call is judged against. All are absolute. */
export interface Places {
  /** Never the user's home or the root. Empty if the session has no workspace. */
  workspace: readonly string[]
  cwd: string
  userHome: string
  /** The guard's home, first; then its program, and any other file or folder that it protects. */
  guard: readonly string[]
  scratch: readonly string[]
  external: readonly string[]
  outbound: readonly string[]
  /** What the disk has said so far about one call's paths. */
  disk?: Map<string, Entry>
}

/** One thing that a shell command or a file tool would do. */
export type Act = {
  /** The table row that found it, such as `git push --force`. Ours, never text from the command. */
  rule: string
} & (
  | {
      kind: 'read'
      file: FileRef
      /** The call does not name the file, but reads all that is in a folder above it. */
      sweptFrom?: 'workspace' | 'elsewhere'
    }
  /** Prints credentials that are not in a file: `env`, `gh auth token`. */
  | { kind: 'reveal' }
  /** Creates or changes a file. With `creates`, a file that was absent is made afresh, not moved or linked there. */
  | { kind: 'edit'; file: FileRef; creates?: boolean; inPlace?: boolean }
  /** Removes a file, or a folder with all that is in it. */
  | { kind: 'remove'; file: FileRef }
  /** Asks the user's own provider or forge, and changes nothing there. */
  | { kind: 'search' }
  /** A plain GET of a literal URL, which carries nothing but that URL. */
  | { kind: 'fetch'; url: string }
  /** Talks only to this machine, such as to a dev server. */
  | { kind: 'loopback' }
  /** Runs code that we cannot see. `runner` marks known build and test runners, whose output does not taint. */
  | { kind: 'opaque'; runner: boolean }
  /**
   * Installs what a lockfile pins. `inputs` are the files that decide what is downloaded, and from where.
   * `download` does only that, in the folder of the first input, and runs no package's code.
   */
  | { kind: 'install'; inputs: string[]; download: string[] }
  /** Sends data off the machine. `hosts` are those that the command spells out. */
  | { kind: 'send'; hosts: string[] }
  /** Destroys something that is not one nameable file: history, a database, a cluster. */
  | { kind: 'destroy' }
  /** Changes what steers later runs, other than by writing a nameable file: `crontab`, `git config`. */
  | { kind: 'steer' }
  | { kind: 'critical' }
  /** Operates or disables the guard, or a host's approvals. */
  | { kind: 'guard' }
)

/** Whether an edit may bring something older to its path, as a move does. `chmod` and `sed -i` work `inPlace`. */
export const fills = ({ creates, inPlace }: Act & { kind: 'edit' }): boolean => !creates && !inPlace
