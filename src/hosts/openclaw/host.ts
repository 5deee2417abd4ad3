import { tokenStep } from '../assistant/wiring.ts'
import type { Host } from '../setup/host.ts'
import { examineOpenClaw } from './examine.ts'
import { wiringsOf } from './wiring.ts'

export const openClaw: Host = {
  isAssistant: true,
  wirings: wiringsOf,
  step: (target, undo) => tokenStep(target, 'openclaw', undo),
  next: 'Run `openclaw gateway restart`. `glovebox doctor` proves that the guard is on.',
  examine: examineOpenClaw,
}
