import type { Call, Family, Handler } from '../call.ts'
import { hostsIn, isLoopback } from '../hosts.ts'
import { checkCode } from '../mentions.ts'
import { type OptionList, parseOptions } from '../options.ts'

const DESTRUCTIVE =
  /\b(?:drop\s+(?:table|database|schema|index|view|role|user|column|keyspace|owned|materialized|function|trigger|type|sequence|extension)|alter\s+table\s+\S+\s+drop\s|update\s+\S+\s+set\s(?![^;]{0,2000}\bwhere\b)|truncate\s|delete\s+from|flush(?:all|db)\b)|\.(?:drop(?:Database)?|deleteMany|remove)\(|^(?:del|unlink|shutdown)$/im

/** Quoted SQL strings are data: `WHERE note = 'drop table'` drops nothing. */
const isDestructive = (statements: string) => DESTRUCTIVE.test(statements.replace(/'[^']*'/g, "''"))

/** Every client can run programs and write files, so each is opaque. On another machine, a query is also data sent. */
function connect(call: Call, list: OptionList): void {
  const options = parseOptions(`* -h= --host= ${list}`, call.args)
  const settings = call.args.flatMap((arg) => /(?:^|\s)host(?:addr)?=(\S+)/.exec(arg)?.[1] ?? [])
  const hosts = [...options.values('-h', '--host'), ...hostsIn(call.args), ...settings]
  const remote = hosts.filter((host) => host !== '' && !host.startsWith('/') && !isLoopback(host))
  if (remote.length > 0) call.send(remote)
  call.apply(options)
  call.opaque()
}

const client =
  (list: OptionList): Handler =>
  (call) => {
    connect(call, list)
    const statements = [...call.args, call.stdin].join('\n')
    if (isDestructive(statements)) call.act('destroy', `${call.name} with a destructive statement`)
    checkCode(statements, call)
  }

export const databases: Family = {
  'psql pgcli': client('-cdUp= --command= -f< --file< -o> --output>'),
  'mysql mariadb mycli': client('-euDP= -p? --execute='),
  'sqlite3 sqlite duckdb mongo mongosh redis-cli valkey-cli cqlsh clickhouse-client sqlcmd': client(''),
  'pg_dump pg_dumpall mysqldump mongodump createdb createuser pg_isready': (call) => connect(call, '-p?'),
  'dropdb dropuser': (call) => {
    connect(call, '')
    call.act('destroy')
  },
  'pg_restore mongorestore mysqladmin': (call) => {
    connect(call, '-p?')
    if (call.args.some((arg) => /^(?:-c|--clean|--drop|drop|shutdown)$/.test(arg))) call.act('destroy')
  },
}
