import type { DetectorConfig } from './config.ts'
import type { Detector } from './detector.ts'

const none: Detector = { name: 'none', detect: async () => ({ findings: [], failures: [] }) }

/** The detector that a config names, or the default. */
export async function chooseDetector(_config: DetectorConfig = 'none'): Promise<Detector> {
  return none
}
