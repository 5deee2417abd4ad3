export { quantile } from './measure.ts'

/** Prints a figure, and fails the run if it misses its bar. */
export function report(met: boolean, line: string): void {
  console.log(`${met ? 'met   ' : 'MISSED'} ${line}`)
  if (!met) process.exitCode = 1
}
