const MiB = 1024 * 1024

/** Caps on one run of a program. */
export interface SandboxLimits {
  /** By the clock, so sleeping and waiting for input count. */
  timeMs: number
  memoryBytes: number
  /** Standard output and standard error together. */
  outputBytes: number
  /** What is written to files, and what they grow by. */
  writeBytes: number
}

export type SomeLimits = { [Name in keyof SandboxLimits]?: number | undefined }

const DEFAULT_SANDBOX_LIMITS: SandboxLimits = {
  timeMs: 5_000,
  memoryBytes: 64 * MiB,
  outputBytes: 8 * MiB,
  writeBytes: 64 * MiB,
}

export const LIMIT_NAMES = Object.keys(DEFAULT_SANDBOX_LIMITS) as (keyof SandboxLimits)[]

export const MAX_MODULE_BYTES = 128 * MiB
export const MAX_TABLES = 4
export const MAX_TABLE_ELEMENTS = 250_000
export const MAX_FOLDERS = 64
export const MAX_DESCRIPTORS = 256
/** Empty files and folders take up the disk too. */
export const MAX_CREATED = 10_000

/** The limits that are wanted, or else the defaults, each lowered to its cap. */
export function limitsOf(wanted: SomeLimits = {}, caps: SomeLimits = {}): SandboxLimits {
  const limits = { ...DEFAULT_SANDBOX_LIMITS }
  for (const name of LIMIT_NAMES) limits[name] = Math.min(wanted[name] ?? limits[name], caps[name] ?? Infinity)
  return limits
}

export function sizeInWords(bytes: number): string {
  if (bytes >= MiB && bytes % MiB === 0) return `${bytes / MiB} MiB`
  return bytes >= 1024 && bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`
}
