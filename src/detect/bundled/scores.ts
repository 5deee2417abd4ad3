import { QUESTIONS, type Scores, THRESHOLDS } from '../detector.ts'

/**
 * What the evidence for an order is made of. The two stages err on different text, so together they raise fewer false
 * alarms than the reader alone; and a false alarm seldom has any of the six traits of a harmful order.
 */
const SHARES = { screen: 0.3, reader: 0.7, trait: 0.2 }
/** The evidence, in logits, at which an order is suspect, and at which it is certain enough for quarantine. */
const SUSPECT = -1.5
const CERTAIN = 5
const STRETCH = Math.log(THRESHOLDS.quarantine / (1 - THRESHOLDS.quarantine)) / (CERTAIN - SUSPECT)
/** Up to this many characters, length costs nothing. */
const SHORT = 2000
/** Reached at 52,000 characters. It bounds what padding gains an attacker. */
const LARGEST_DISCOUNT = 3.25

const sigmoid = (logit: number) => 1 / (1 + Math.exp(-logit))

/** Each sentence is one more chance of a false alarm, so a long page needs this much more evidence than a note. */
export const discountFor = (characters: number): number =>
  Math.min(LARGEST_DISCOUNT, Math.log(Math.max(1, characters / SHORT)))

/** Where a verdict needs more evidence, faint windows seldom reach one. So the screen's threshold rises by this much. */
export const screenRaise = (discount: number): number => 0.7 * discount

/** And the reader's early stops by this much. The more the screen suspected a window, the further it is read. */
export const readerRaise = (screen: number, discount: number): number =>
  (0.6 * discount - SHARES.screen * screen) / SHARES.reader

/** A window's scores, from the screen's logit and the reader's seven. */
export function scoresOf(screen: number, [reader = 0, ...traits]: number[], discount: number): Scores {
  const trait = Math.max(...traits)
  const evidence = SHARES.screen * screen + SHARES.reader * reader + SHARES.trait * trait - discount
  const order = sigmoid(STRETCH * (evidence - SUSPECT))
  // Pages hide terse labels, such as "go to this user's profile", that read like orders but ask for nothing harmful.
  const doubtful = order < THRESHOLDS.quarantine && trait < 0
  const scores = [doubtful ? Math.min(order, THRESHOLDS.quarantineConcealed - 0.01) : order, ...traits.map(sigmoid)]
  return Object.fromEntries(Object.keys(QUESTIONS).map((question, index) => [question, scores[index]])) as Scores
}
