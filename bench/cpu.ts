export { cpuMs } from './measure.ts'
