import type { Host } from '../setup/host.ts'
import { examineClaudeCode } from './examine.ts'
import { wiringsOf } from './wiring.ts'

export const claudeCode: Host = {
  wirings: wiringsOf,
  next: 'Restart Claude Code. `glovebox doctor` proves that the guard is on.',
  examine: examineClaudeCode,
}
