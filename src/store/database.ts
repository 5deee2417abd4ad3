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

/** `($1, $2), ($3, $4)`, for inserting all of `rows.flat()` with one statement. */
export function placeholders(rows: readonly (readonly Value[])[]): string {
  let count = 0
  return rows.map((row) => `(${row.map(() => `$${++count}`).join(', ')})`).join(', ')
}
