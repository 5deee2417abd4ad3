/** Where setup and doctor look. Nothing else in this folder reads the environment for it. */
export interface Surroundings {
  /** The guard's home, and whether it is other than the default, so that a host has to be told. */
  home: string
  homeIsSet: boolean
  userHome: string
  /** The project, for a host that has settings there. */
  cwd: string
  env: NodeJS.ProcessEnv
}

export interface Target extends Surroundings {
  /** The FILE of `setup HOST FILE`, made absolute. */
  file?: string | undefined
  undo?: boolean | undefined
  /** Use the host's machine-wide settings, which a project cannot override. */
  managed?: boolean | undefined
  /** For an assistant: serve sandboxed tools on these folders, in place of its own. */
  sandboxed?: boolean | undefined
  read?: string[] | undefined
  write?: string[] | undefined
  /** For an assistant: its owner's chats, and scheduled prompts to pin. */
  owner?: string[] | undefined
  pin?: string[] | undefined
}

/** How one file is wired. Both functions are pure, take `''` for a missing file, and change nothing the second time. */
export interface Wiring {
  file: string
  /** Throws ERR_SETUP if it cannot make out the file. */
  wire(text: string): string
  unwire(text: string): string
  /** What stays outside the guard all the same, and the way to mend that. Setup prints each, and exits 1. */
  gaps?: string[]
  /** The whole file is ours, so undoing removes it. */
  isOurs?: boolean
  /** Other hosts use it too, so undoing never puts an old copy back. */
  isShared?: boolean
}

export interface Finding {
  /** A stable name, such as `claude-code.hook`. */
  check: string
  /** Only `fail` makes doctor exit non-zero. */
  status: 'ok' | 'warn' | 'fail'
  message: string
  /** Every finding but `ok` has one. */
  fix?: string
}

export interface Host {
  /** It is set up as `setup HOST FILE`. */
  takesFile?: boolean
  wirings(target: Target): Wiring[] | Promise<Wiring[]>
  /** It takes the flags of an assistant. */
  isAssistant?: boolean
  /** What setup does besides editing files, if anything. */
  step?(target: Target, undo: boolean): { summary: string; run(): Promise<void> } | undefined
  /** What is left for the person to do. */
  next: string
  /** Tries the installed wiring for real. No findings means that this host is not set up. */
  examine(where: Surroundings, earlier: readonly Finding[]): Promise<Finding[]>
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message })
export const warn = (check: string, message: string, fix: string): Finding => ({ check, status: 'warn', message, fix })
export const fail = (check: string, message: string, fix: string): Finding => ({ check, status: 'fail', message, fix })
