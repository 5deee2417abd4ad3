import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import { applyEdits, modify } from 'jsonc-parser'
import { loadConfig } from '../../config/load.ts'
import { configSchema } from '../../config/schema.ts'
import { decodeText } from '../../content/decode.ts'
import { GloveboxError } from '../../errors.ts'
import { writeWhole } from '../../files.ts'
import { resolveHome } from '../../home.ts'
import { moveStore } from '../../store/move.ts'
import { openDatabase } from '../../store/open.ts'
import { print } from '../print.ts'

/** Sets one key and keeps the rest of the file as the user wrote it. */
function setStore(path: string, url: string): void {
  const [file, text] = existsSync(path) ? [realpathSync(path), decodeText(readFileSync(path))] : [path, '{}\n']
  const edits = modify(text, ['store'], url, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
  writeWhole(file, applyEdits(text, edits), { flush: true })
}

async function move(url: string): Promise<void> {
  if (!configSchema.safeParse({ store: url }).success)
    throw new GloveboxError('ERR_USAGE', 'Expected a postgres:// URL.')
  const home = resolveHome()
  const configFile = join(home, 'config.json')
  if ((await loadConfig(home)).store) {
    throw new GloveboxError('ERR_USAGE', `${configFile} already names a PostgreSQL store.`, {
      hint: 'To move what this home still holds in SQLite, take "store" out and run this again.',
    })
  }
  const target = await openDatabase({ home, url })
  try {
    const source = await openDatabase({ home })
    const moved = await moveStore(source, target, () => setStore(configFile, url)).finally(() => source.close())
    print(
      `Moved ${moved.entries} events, ${moved.records} records and ${moved.receipts} receipts to ${target.name}.`,
      `${configFile} now names it. ${source.name} is no longer used, and can be deleted once no program has it open.`,
    )
  } finally {
    await target.close()
  }
}

export function define(command: Command): void {
  command
    .command('move')
    .description("copy this home's taint, approvals, grants and receipts into PostgreSQL, and switch to it")
    .argument('<url>', 'postgres://user@host/database')
    .action(move)
}
