import { type Head, parseHeads } from './head.ts'
import { hashOf, isSignedBy, NO_HASH, PRUNED, parseReceipt, type Receipt, WITNESS } from './receipt.ts'
import { Trail } from './trail.ts'

export interface Expectations {
  /** The public keys to accept. With none, the first line's key is the only one. */
  keys: readonly string[]
  /** Heads that were noted earlier, each of which must still be in the log. */
  heads?: readonly Head[]
}

export const FAULTS = {
  malformed: 'it is not a receipt',
  edited: 'it was edited, or signed with another key',
  'other-key': 'it names a key that is not trusted',
  'out-of-order': 'receipts were removed or reordered here',
  unlinked: 'it does not follow from the receipt before it',
  'rolled-back': 'the log was cut short or rolled back',
  empty: 'the file holds no receipt, as when an export has failed',
  'chain-missing': "a server's whole chain is missing",
} as const

export interface Fault {
  code: keyof typeof FAULTS
  /** Counted from 1. For what is missing from the end, the line after the last. */
  line: number
  /** The chain that is missing or short, or the key that is not trusted. */
  key?: string
}

/** `pruned` is the last receipt removed from each chain that was pruned. */
export type Verdict = { ok: true; receipts: number; heads: Head[]; pruned: Head[] } | ({ ok: false } & Fault)

/**
 * A signature vouches for its line and, through `prev`, for every line before it: a signer extends only a line whose
 * signature it has checked. So one check covers a run of linked lines, and each line's own signature is needed only
 * to find where a run went bad.
 */
const RUN_LINES = 1000

class Verifier {
  readonly #keys: Set<string>
  readonly #heads: Head[]
  readonly #trails = new Map<string, Trail>()
  readonly #pruned: Head[] = []
  /** Linked lines of one chain, with no signature checked yet. */
  #run: { text: string; line: number; receipt: Receipt }[] = []
  #line = 0
  #receipts = 0

  constructor({ keys, heads = [] }: Expectations) {
    this.#keys = new Set(keys)
    this.#heads = [...heads]
  }

  read(text: string): Fault | undefined {
    const line = ++this.#line
    if (text.trim() === '') return undefined
    const receipt = parseReceipt(text)
    if (!receipt) return this.#firstForged() ?? { code: 'malformed', line }

    const runEnds = this.#run.length === RUN_LINES || this.#run[0]?.receipt.key !== receipt.key
    const earlier = runEnds ? this.#closeRun() : undefined
    if (earlier) return earlier

    if (this.#keys.size === 0) this.#keys.add(receipt.key)
    if (!this.#keys.has(receipt.key)) return { code: 'other-key', line, key: receipt.key }

    this.#run.push({ text, line, receipt })
    const code = this.#link(receipt, text)
    if (code) return this.#firstForged() ?? { code, line }
    // No later line holds a stand-in's own hash, so no later signature vouches for it.
    return receipt.action === PRUNED ? this.#closeRun() : undefined
  }

  end(): Verdict {
    const fault = this.#closeRun() ?? this.#missingHead()
    if (fault) return { ok: false, ...fault }
    const heads = [...this.#trails].map(([key, { seq, hash }]) => ({ key, seq, hash }))
    return { ok: true, receipts: this.#receipts, heads, pruned: this.#pruned }
  }

  #link({ key, seq, prev, action, facts }: Receipt, text: string): Fault['code'] | undefined {
    const known = this.#trails.get(key)
    const standsIn = action === PRUNED && !known
    const trail =
      known ??
      new Trail(
        standsIn ? seq : 1,
        this.#heads.flatMap((head) => (head.key === key ? head.seq : [])),
      )
    if (seq !== trail.seq + 1) return 'out-of-order'
    if (prev !== (known?.hash ?? NO_HASH)) return 'unlinked'
    trail.push(standsIn ? String(facts.hash) : hashOf(text))
    this.#trails.set(key, trail)
    if (standsIn) this.#pruned.push({ key, seq, hash: trail.hash })
    else this.#receipts++
    return undefined
  }

  #closeRun(): Fault | undefined {
    const last = this.#run.at(-1)
    if (last && !isSignedBy(last.receipt.key, last.text)) return this.#firstForged()
    for (const { receipt } of this.#run.splice(0)) {
      if (receipt.action === WITNESS) this.#heads.push(...parseHeads(String(receipt.facts.heads)))
    }
    return undefined
  }

  #firstForged(): Fault | undefined {
    const forged = this.#run.find(({ receipt, text }) => !isSignedBy(receipt.key, text))
    return forged && { code: 'edited', line: forged.line }
  }

  #missingHead(): Fault | undefined {
    const head = this.#heads.find(({ key, seq, hash }) => !this.#trails.get(key)?.holds(seq, hash))
    if (!head) return undefined
    return { code: this.#trails.has(head.key) ? 'rolled-back' : 'chain-missing', line: this.#line + 1, key: head.key }
  }
}

/** Checks a log of any length in one pass, with public keys alone, and stops at its first bad line. */
export async function verifyReceipts(
  pages: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
  expected: Expectations,
): Promise<Verdict> {
  const verifier = new Verifier(expected)
  for await (const page of pages) {
    for (const text of page) {
      const fault = verifier.read(text)
      if (fault) return { ok: false, ...fault }
    }
  }
  return verifier.end()
}
