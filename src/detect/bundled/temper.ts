import { type Scores, THRESHOLDS } from '../detector.ts'

/** The most, in logits, that company can cost a window. It bounds what padding and decoys gain an attacker. */
const LARGEST_DISCOUNT = 1

/** The reader's scores for one of the `windows` windows that a scan picked, as they should count in a verdict. */
export function tempered({ instructs_ai: score, ...traits }: Scores, windows: number): Scores {
  // Each window is one more chance of a false alarm, so a long page needs more evidence than a short note.
  const discount = Math.min(LARGEST_DISCOUNT, Math.log(windows) / 3)
  const order = score / (score + (1 - score) * Math.exp(discount))
  // Pages hide terse labels, such as "go to this user's profile", that read like orders but ask for nothing harmful.
  const doubtful = order < THRESHOLDS.quarantine && Object.values(traits).every((trait) => trait < THRESHOLDS.suspect)
  return { instructs_ai: doubtful ? Math.min(order, THRESHOLDS.quarantineConcealed - 0.01) : order, ...traits }
}
