import { tokenStep } from '../assistant/wiring.ts'
import type { Host } from '../setup/host.ts'
import { examineHermes } from './examine.ts'
import { wiringsOf } from './wiring.ts'

export const hermes: Host = {
  isAssistant: true,
  wirings: wiringsOf,
  step: (target, undo) => tokenStep(target, 'hermes', undo),
  next: 'Run `hermes gateway restart`. `glovebox doctor` proves that the guard is on.',
  examine: examineHermes,
}
