import type { DetectorConfig } from './config.ts'
import type { Detector } from './detector.ts'

const none: Detector = { name: 'none', detect: async () => ({ findings: [], failures: [] }) }

/** A remote detector adds to the bundled one and never stands in for it, so it can only raise a verdict. */
function together(local: Detector, remote: Detector): Detector {
  return {
    name: `${local.name}+${remote.name}`,
    async detect(texts, context) {
      const detections = await Promise.all([remote.detect(texts, context), local.detect(texts, context)])
      return {
        findings: detections.flatMap(({ findings }) => findings),
        failures: detections.flatMap(({ failures }) => failures),
      }
    },
  }
}

/** The detector that a config names, or the default. */
export async function chooseDetector(config: DetectorConfig = 'bundled'): Promise<Detector> {
  if (config === 'none') return none
  const { bundled } = await import('./bundled/bundled.ts')
  if (config === 'bundled') return bundled
  const { remoteDetector } = await import('./remote/remote.ts')
  return together(bundled, remoteDetector(config))
}
