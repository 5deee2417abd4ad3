export const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)] ?? Number.NaN

/** Prints a figure, and fails the run if it misses its bar. */
export function report(met: boolean, line: string): void {
  console.log(`${met ? 'ok  ' : 'MISS'} ${line}`)
  if (!met) process.exitCode = 1
}
