import type { Report } from '../../scan/report.ts'

// What the page is sent beyond the views in guard/api.ts.

export type ScanView = Pick<Report, 'trust' | 'content' | 'concealed' | 'stripped' | 'reasons' | 'envelope'> & {
  /** All of it was examined, but not all of it is here. */
  cut: boolean
}

export type Verification = { at: number } & (
  | { ok: true; receipts: number; keys: string[] }
  | { ok: false; line: number; fault: string }
)
