import { setImmediate as nextTurn } from 'node:timers/promises'
import { GloveboxError } from '../errors.ts'
import type { Head } from '../receipts/head.ts'
import { hashOf, NO_HASH, PRUNED, parseReceipt, type Receipt, type Signer } from '../receipts/receipt.ts'
import { type Expectations, type Verdict, verifyReceipts } from '../receipts/verify.ts'
import { readHeads } from './chain.ts'
import type { Database } from './database.ts'
import { openDatabase, ownChains, type StoreLocation } from './open.ts'
import { acceptLoss, ownKeys, signerOf } from './receipt-keys.ts'
import { toStored } from './text.ts'

const PAGE_ROWS = 2000

interface Row {
  seq: number
  line: string
}

/** A chain from its end, for a search that no index serves. A server goes on between the stretches. */
async function* stretchesOf({ key, seq }: Head): AsyncGenerator<[chain: string, upTo: number, after: number]> {
  for (let upTo = seq; upTo > 0; upTo -= PAGE_ROWS) {
    yield [key, upTo, upTo - PAGE_ROWS]
    await nextTurn()
  }
}

/** A revocation is no sign that its token exists. */
function tokensIn({ line }: Row): string[] {
  const { action, facts } = parseReceipt(line) ?? {}
  return action === 'revocation' ? [] : [facts?.token ?? facts?.tokens ?? []].flat().map(String)
}

/** The operator's view of the receipts in a store. It holds a page at a time, however long the log. */
export class ReceiptLog {
  readonly #db: Database
  readonly #location: StoreLocation

  private constructor(db: Database, location: StoreLocation) {
    this.#db = db
    this.#location = location
  }

  static async open(location: StoreLocation): Promise<ReceiptLog> {
    return new ReceiptLog(await openDatabase(location), location)
  }

  heads(): Promise<Head[]> {
    return readHeads(this.#db.query)
  }

  /** The keys that belong in this log: the home's own, or in a fleet those of all its servers. */
  async keys(): Promise<string[]> {
    const { home, url } = this.#location
    return url ? (await this.heads()).map(({ key }) => key) : ownKeys(home)
  }

  async signer(): Promise<Signer> {
    return signerOf(this.#location.home, await ownChains(this.#db, this.#location))
  }

  async acceptLostKey(): Promise<void> {
    acceptLoss(this.#location.home, await ownChains(this.#db, this.#location))
  }

  /** The lines of each chain in turn, up to these heads, so that a log in use is read as of one moment. */
  async *lines(heads: readonly Omit<Head, 'hash'>[]): AsyncGenerator<string[]> {
    for (const head of heads) for await (const page of this.#pages(head)) yield page.map(({ line }) => line)
  }

  /** Line numbers in the verdict are those of an export. */
  async verify({ keys, heads = [] }: Partial<Expectations> = {}): Promise<Verdict> {
    const current = await this.heads()
    return verifyReceipts(this.lines(current), { keys: keys ?? (await this.keys()), heads: [...heads, ...current] })
  }

  /** The latest receipts of all chains, oldest first. They are not verified. */
  async latest(limit: number, session?: string): Promise<Receipt[]> {
    const chains = await Promise.all((await this.heads()).map((head) => this.#latestOf(head, limit, session)))
    // Times only interleave the chains. Each keeps its own order, whatever its clock did.
    const timed = chains.flatMap((rows) => {
      let at = Infinity
      const receipts = rows.flatMap(({ line }) => parseReceipt(line) ?? [])
      return receipts.map((receipt) => {
        at = Math.min(at, receipt.at)
        return { receipt, at }
      })
    })
    timed.sort((a, b) => b.at - a.at)
    return timed
      .slice(0, limit)
      .map(({ receipt }) => receipt)
      .reverse()
  }

  /**
   * The id of an issued or used token that has either half of this one. One slip of the hand leaves a half whole, and
   * no two real ids share one.
   */
  async tokenLike(id: string): Promise<string | undefined> {
    const [start, end] = [id.slice(0, 16), id.slice(16)]
    const sql = `SELECT line FROM receipts WHERE chain = $1 AND seq <= $2 AND seq > $3
      AND (line LIKE $4 OR line LIKE $5)`
    for (const head of await this.heads()) {
      for await (const stretch of stretchesOf(head)) {
        const rows = await this.#db.query<Row>(sql, [...stretch, `%"${start}%`, `%${end}"%`])
        const found = rows.flatMap(tokensIn).find((known) => known.startsWith(start) || known.endsWith(end))
        if (found) return found
      }
    }
    return undefined
  }

  /**
   * Replaces the start of this home's chain, up to the first receipt from `before` or later, with a signed stand-in.
   * Taint is kept elsewhere, and is not touched. Returns how many receipts went.
   */
  async prune(before: number): Promise<number> {
    const verdict = await this.verify({ keys: (await this.heads()).map(({ key }) => key) })
    if (!verdict.ok) {
      throw new GloveboxError('ERR_RECEIPT_CHAIN_BROKEN', 'The receipts do not verify, so none was pruned.', {
        hint: 'Pruning could destroy the evidence. `glovebox audit verify` names the line.',
      })
    }
    const signer = await this.signer()
    const { key } = signer
    const head = verdict.heads.find((head) => head.key === key)
    let count = 0
    // A page a transaction, so that calls go on meanwhile and the chain verifies after each.
    for await (const page of head ? this.#pages(head) : []) {
      const rows = page.filter(({ line }) => parseReceipt(line)?.action !== PRUNED)
      const kept = rows.findIndex(({ line }) => (parseReceipt(line)?.at ?? before) >= before)
      const old = kept < 0 ? rows : rows.slice(0, kept)
      const last = old.at(-1)
      if (last) {
        const facts = { hash: hashOf(last.line) }
        const standIn = signer.sign({ seq: last.seq, at: Date.now(), prev: NO_HASH, action: PRUNED, facts })
        await this.#db.transaction(async (query) => {
          await query('DELETE FROM receipts WHERE chain = $1 AND seq < $2', [key, last.seq])
          await query('UPDATE receipts SET session = NULL, line = $3 WHERE chain = $1 AND seq = $2', [
            key,
            last.seq,
            standIn,
          ])
        })
      }
      count += old.length
      if (kept >= 0) break
    }
    return count
  }

  close(): Promise<void> {
    return this.#db.close()
  }

  /** Newest first. */
  async #latestOf(head: Head, limit: number, session: string | undefined): Promise<Row[]> {
    const only = session === undefined ? [] : [toStored(session)]
    const sql = `SELECT line FROM receipts WHERE chain = $1 AND seq <= $2 AND seq > $3
      ${only.length > 0 ? 'AND session = $5' : ''} ORDER BY seq DESC LIMIT $4`
    const rows: Row[] = []
    for await (const stretch of stretchesOf(head)) {
      rows.push(...(await this.#db.query<Row>(sql, [...stretch, limit - rows.length, ...only])))
      if (rows.length === limit) break
    }
    return rows
  }

  async *#pages({ key, seq }: Omit<Head, 'hash'>): AsyncGenerator<Row[]> {
    for (let after = 0; after < seq; ) {
      const page = await this.#db.query<Row>(
        'SELECT seq, line FROM receipts WHERE chain = $1 AND seq >= $2 AND seq <= $3 ORDER BY seq LIMIT $4',
        [key, after, seq, PAGE_ROWS],
      )
      // Each page starts with the last row of the one before. If that has gone, the gap would read as tampering.
      if (after > 0 && page.shift()?.seq !== after)
        throw new GloveboxError('ERR_BUSY', 'The receipts were pruned while they were being read.', {
          hint: 'Try again.',
        })
      yield page
      after = page.at(-1)?.seq ?? seq
    }
  }
}
