export type Value = string | number | null

/** Runs one statement, written in the SQL that SQLite and PostgreSQL share, with `$1`, `$2`… for its values. */
export type Query = <Row>(sql: string, values?: readonly Value[]) => Promise<Row[]>

/** All that differs between the two databases. Every failure is a GloveboxError that names the cause. */
export interface Database {
  /** For messages. It holds no password. */
  readonly name: string
  /** The column type for text that sorts by its bytes, so that a prefix is a range. */
  readonly keyType: string
  /** A statement that holds back other migrations until its transaction ends, if transactions can overlap. */
  readonly migrationLock?: string
  query: Query
  /** Resolves once all of `work` is on disk. If it rejects, `work` was done wholly or not at all. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T>
  close(): Promise<void>
}

const NUMBERS = new Set(['seq', 'at', 'expires_at'])

/** Selects these columns from `$1`, a JSON array of rows, so that one statement serves a batch of any size. */
export function selectRows(columns: string): string {
  const cells = columns
    .split(', ')
    .map((name, i) => `CAST(given.value ->> ${i} AS ${NUMBERS.has(name) ? 'BIGINT' : 'TEXT'}) AS ${name}`)
  // Without a WHERE, SQLite reads a following ON CONFLICT as part of a join.
  return `SELECT ${cells.join(', ')} FROM json_each($1) AS given WHERE true`
}

export const insertRows = (table: string, columns: string): string =>
  `INSERT INTO ${table} (${columns}) ${selectRows(columns)}`
