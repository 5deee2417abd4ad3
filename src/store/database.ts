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

/** Gives `db` once `steps` are done, and closes it if they fail. */
export async function prepare(db: Database, steps: (db: Database) => Promise<void>): Promise<Database> {
  try {
    await steps(db)
    return db
  } catch (error) {
    await db.close()
    throw error
  }
}

const NUMBERS = new Set(['seq', 'at', 'expires_at'])

const cast = (value: string, name: string): string =>
  `CAST(${value} AS ${NUMBERS.has(name) ? 'BIGINT' : 'TEXT'}) AS ${name}`

/**
 * One statement for a batch of any size. `sql` is given a SELECT of the batch's rows, and the parameter for one `more`
 * value. A batch travels as JSON; a lone row, which is what one agent at a time makes, is spared the encoding.
 */
export function overRows<Row>(columns: string, sql: (rows: string, more: string) => string) {
  const names = columns.split(', ')
  const cells = (value: (at: number) => string) => names.map((name, at) => cast(value(at), name)).join(', ')
  const one = sql(`SELECT ${cells((at) => `$${at + 1}`)}`, `$${names.length + 1}`)
  const many = sql(`SELECT ${cells((at) => `given.value ->> ${at}`)} FROM json_each($1) AS given`, '$2')
  return (query: Query, rows: readonly Value[][], ...more: Value[]): Promise<Row[]> =>
    rows.length === 1 ? query(one, [...(rows[0] as Value[]), ...more]) : query(many, [JSON.stringify(rows), ...more])
}

/** `then` follows a WHERE, in which the rows are `batch`. Without one, SQLite reads ON CONFLICT as part of a join. */
export const insertRows = <Row>(table: string, columns: string, then: (more: string) => string = () => '') =>
  overRows<Row>(
    columns,
    (rows, more) => `INSERT INTO ${table} (${columns}) SELECT * FROM (${rows}) AS batch WHERE true ${then(more)}`,
  )
