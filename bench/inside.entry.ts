// What benchmarks time and the package does not export. `inside.ts` builds it.
export { assemble } from '../src/guard/core.ts'
export { openSession } from '../src/guard/session.ts'
export { memoryStore } from '../src/store/memory.ts'
export { ChainVerifier, checkTime } from '../src/tokens/chain.ts'
export { checkProof } from '../src/tokens/proof.ts'
