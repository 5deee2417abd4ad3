export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
export const DAY_MS = 24 * HOUR_MS
/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/**
 * Whether something that lasts `life` and ends at `end` holds now. What was given while the clock ran ahead ends too
 * far off, and counts as over. A minute is allowed, since the clocks of a fleet differ.
 */
export const isLive = (end: number, life: number, now: number): boolean => end > now && end - now <= life + MINUTE_MS
