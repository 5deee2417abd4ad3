const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const

const relative = new Intl.RelativeTimeFormat('en')

/** "3 minutes ago", "in 23 hours". */
export function fromNow(at: number, now: number): string {
  const [unit, ms] = UNITS.find(([, length]) => Math.abs(at - now) >= length) ?? []
  if (unit) return relative.format(Math.trunc((at - now) / ms), unit)
  return at > now + 2000 ? 'in under a minute' : 'just now'
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

/** Only for text that starts with our own words: a name's case is part of the name. */
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

export const pretty = (value: unknown): string => JSON.stringify(value ?? null, null, 2)
