import { createRequire } from 'node:module'
import type Sodium from 'sodium-native'

/** `import` would first search this CommonJS package for its exports, which takes longer than loading it. */
export const sodium: typeof Sodium = createRequire(import.meta.url)('sodium-native')
