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
  /** Use the host's machine-wide settings, which a project cannot override. */
  managed?: boolean | undefined
}

/** How one file is wired. Both functions are pure, take `''` for a missing file, and change nothing the second time. */
export interface Wiring {
  file: string
  /** Throws ERR_SETUP if it cannot make out the file. */
  wire(text: string): string
  unwire(text: string): string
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
  /** What is left for the person to do. */
  next: string
  /** Tries the installed wiring for real. No findings means that this host is not set up. */
  examine(where: Surroundings): Promise<Finding[]>
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message })
export const warn = (check: string, message: string, fix: string): Finding => ({ check, status: 'warn', message, fix })
export const fail = (check: string, message: string, fix: string): Finding => ({ check, status: 'fail', message, fix })
