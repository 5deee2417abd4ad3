import pg from 'pg'
import { GloveboxError, messageOf } from '../errors.ts'
import type { Database, Query, Value } from './database.ts'

const CONNECTIONS = 8
const CONNECT_MS = 5000
/** A database that has stopped answering must refuse calls, not hold them. */
const QUERY_MS = 15_000

const SESSION_SETTINGS = [
  // An acknowledged write is on disk, even where the database's default says otherwise.
  "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
  // A server that freezes inside a transaction loses it, and with it the locks that others wait for.
  `SET idle_in_transaction_session_timeout = ${QUERY_MS}`,
  // Every statement looks rows up by key. A scan, planned while a table was new, would be kept as it grows.
  ...['enable_seqscan', 'enable_hashjoin', 'enable_mergejoin', 'jit'].map((setting) => `SET ${setting} = off`),
].join('; ')

/** The URL without its user, password or parameters. */
function nameOf(url: string): string {
  if (!URL.canParse(url)) return 'PostgreSQL'
  const { protocol, host, pathname } = new URL(url)
  // With an unescaped "/", "?" or "#" in a password, parts of it parse as the port and the path.
  return url.includes('@') && !url.includes(`@${host}${pathname}`) ? 'PostgreSQL' : `${protocol}//${host}${pathname}`
}

/** When signing in fails on this side, as for want of a password, pg leaves the socket open and the process alive. */
class Client extends pg.Client {
  override connect(): Promise<pg.Client>
  override connect(done: (error: Error | null) => void): void
  override connect(done?: (error: Error | null) => void): Promise<pg.Client> | undefined {
    if (!done) return super.connect()
    super.connect((error: Error | null) => {
      if (error) this.connection.stream.destroy()
      done(error)
    })
    return undefined
  }
}

/** In any other encoding, the first request or mail in another script would be refused. */
async function checkEncoding(client: pg.ClientBase): Promise<void> {
  const encoding: string = (await client.query('SHOW server_encoding')).rows[0].server_encoding
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') throw new Error(`It uses ${encoding}. Create it with UTF8.`)
}

/** For those of pg's messages that name no cause. */
const HINTS: [RegExp, string][] = [
  [/^Invalid URL|^URI malformed/, 'Its URL is not valid. Percent-encode the password, or give it in PGPASSWORD.'],
  [/password must be a/, 'It needs a password. Give it in PGPASSWORD or ~/.pgpass.'],
]

export function openPostgres(url: string): Database {
  const name = nameOf(url)
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  const pool = new pg.Pool({
    Client,
    connectionString: url,
    application_name: 'glovebox',
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    keepAlive: true,
    allowExitOnIdle: true,
    types,
    onConnect: async (client) => {
      // The query that was under way reports the failure. Unheard, this event would end the process.
      client.on('error', () => {})
      await client.query(SESSION_SETTINGS)
      await checkEncoding(client)
    },
  })
  pool.on('error', () => {}) // An idle connection broke. The pool drops it, and the next query makes another.

  function fail(cause: unknown): never {
    const said = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause)
    const hint = HINTS.find(([pattern]) => pattern.test(said))?.[1] ?? said
    throw new GloveboxError('ERR_STORE', `The store ${name} cannot be used.`, { cause, hint })
  }

  /** A named statement is planned once for each connection. */
  const statements = new Map<string, { name: string; text: string }>()
  const queryOn =
    (client: pg.Pool | pg.PoolClient): Query =>
    async <Row>(sql: string, values: readonly Value[] = []) => {
      const statement = statements.get(sql) ?? {
        name: `glovebox_${statements.size}`,
        text: sql.replace('json_each(', 'jsonb_array_elements('),
      }
      statements.set(sql, statement)
      try {
        return (await client.query({ ...statement, values: [...values] })).rows as Row[]
      } catch (error) {
        return fail(error)
      }
    }

  return {
    name,
    keyType: 'TEXT COLLATE "C"',
    migrationLock: "SELECT pg_advisory_xact_lock(hashtext('glovebox migrations'))",
    query: queryOn(pool),
    async transaction(work) {
      const client = await (async () => pool.connect())().catch(fail)
      const query = queryOn(client)
      try {
        // At this level an insert that meets another's waits for it and then yields, where stricter ones fail.
        await query('BEGIN ISOLATION LEVEL READ COMMITTED')
        const result = await work(query)
        await query('COMMIT')
        client.release()
        return result
      } catch (error) {
        client.release(true) // Closing the connection undoes the transaction, whatever state it is in.
        throw error
      }
    },
    close: async () => (pool.ending ? undefined : pool.end()),
  }
}
