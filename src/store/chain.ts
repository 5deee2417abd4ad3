import { formatHeads, type Head } from '../receipts/head.ts'
import { hashOf, isSignedBy, NO_HASH, type Signer, WITNESS } from '../receipts/receipt.ts'
import { insertRows, type Query } from './database.ts'
import type { ReceiptDraft } from './store.ts'
import { toStored } from './text.ts'

const WITNESS_EVERY_MS = 60_000
const insertReceipts = insertRows('receipts', 'chain, seq, session, line')

/** Every chain's head, as of one moment. */
export async function readHeads(query: Query): Promise<Head[]> {
  const rows = await query<{ key: string; seq: number; tail: string }>('SELECT key, seq, tail FROM chains ORDER BY key')
  return rows.map(({ key, seq, tail }) => ({ key, seq, hash: hashOf(tail) }))
}

/** A receipt that lacks only its place in the chain. */
export type Unsigned = Omit<Parameters<Signer['sign']>[0], 'seq' | 'at' | 'prev'>

/** Done before the transaction: hashing a document of 64 MiB under the store's lock would hold up every agent. */
export const unsignedOf = ({ action, session, facts, content }: ReceiptDraft): Unsigned => ({
  action,
  session,
  facts,
  contentHash: content === undefined ? undefined : hashOf(content),
})

/** Adds to the chain of a home's key. Every process in that home adds to the same one. */
export class ChainWriter {
  readonly #signer: Signer
  /** The last line that this process signed, which it need not verify. */
  #signed = ''
  #witnessed = { others: 0, heads: '', at: 0 }

  constructor(signer: Signer) {
    this.#signer = signer
  }

  /** Call it inside the transaction that writes what the receipts are about. */
  async extend(query: Query, drafts: readonly Unsigned[]): Promise<void> {
    if (drafts.length === 0) return
    const { key } = this.#signer
    let { seq, prev, others } = await this.#lockHead(query)
    const at = Date.now()
    const rows = [...drafts, ...(await this.#witness(query, others))].map((draft) => {
      this.#signed = this.#signer.sign({ seq: ++seq, at, prev, ...draft })
      prev = hashOf(this.#signed)
      return [key, seq, draft.session === undefined ? null : toStored(draft.session), this.#signed]
    })
    await insertReceipts(query, rows)
    await query('UPDATE chains SET seq = $2, tail = $3 WHERE key = $1', [key, seq, this.#signed])
  }

  async #lockHead(query: Query): Promise<{ seq: number; prev: string; others: number }> {
    const { key } = this.#signer
    const [row] = await query<{ seq: number; tail: string; others: number }>(
      `INSERT INTO chains (key, seq, tail) VALUES ($1, 0, '') ON CONFLICT (key) DO UPDATE SET seq = chains.seq
       RETURNING seq, tail, (SELECT count(*) FROM chains WHERE key <> $1) AS others`,
      [key],
    )
    const { seq = 0, tail = '', others = 0 } = row ?? {}
    // Signing on top of a forged line would vouch for it. The link is left broken instead, for `verify` to name.
    const genuine = seq > 0 && (tail === this.#signed || isSignedBy(key, tail))
    return { seq, prev: genuine ? hashOf(tail) : NO_HASH, others }
  }

  /** A receipt of the other chains' heads: at once when a chain appears, and else now and then if any has moved. */
  async #witness(query: Query, others: number): Promise<Unsigned[]> {
    const last = this.#witnessed
    const at = performance.now()
    if (others === 0 || (others === last.others && at - last.at < WITNESS_EVERY_MS)) return []
    const heads = formatHeads((await readHeads(query)).filter(({ key }) => key !== this.#signer.key))
    this.#witnessed = { others, heads, at }
    return heads === last.heads ? [] : [{ action: WITNESS, facts: { heads } }]
  }
}
