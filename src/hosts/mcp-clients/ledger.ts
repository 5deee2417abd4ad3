import { join } from 'node:path'
import { parseConfig } from '../../config/parse.ts'
import { textIn } from '../../files.ts'
import { textOf } from '../setup/exact-text.ts'
import type { Wiring } from '../setup/host.ts'
import { removeValue, setValue, valueAt } from '../setup/json-file.ts'
import { addTo, json, takeFrom } from '../setup/syntax.ts'
import { listOf } from './entry.ts'

const KEYS = ['protect', 'workspace'] as const

/** What one client's file needs in the guard's config. */
export type Needs = Record<(typeof KEYS)[number], string[]>

const ledgerFile = (home: string): string => join(home, 'mcp-clients.json')

/** For each file that is set up, what setup added to the config for it. The user's own entries are never in here. */
export const readLedger = (home: string): Record<string, Needs> => JSON.parse(textIn(ledgerFile(home)) ?? '{}')

/** Brings the guard's config in line with what `file` needs now. What the user or another client needs too stays. */
export function configWirings(home: string, file: string, needs: Needs): Wiring[] {
  const config = join(home, 'config.json')
  const { [file]: before, ...others } = readLedger(home)
  const ofOthers = (key: keyof Needs) => Object.values(others).flatMap((other) => other[key])
  const bring = (wanted?: Needs) => (text: string) =>
    KEYS.reduce((rest, key) => {
      const stale = (before?.[key] ?? []).filter(
        (item) => !wanted?.[key].includes(item) && !ofOthers(key).includes(item),
      )
      return addTo(json, takeFrom(json, rest, [key], stale), [key], wanted?.[key] ?? [])
    }, text)
  function added(key: keyof Needs): string[] {
    const present = listOf(valueAt(textOf(config), [key]))
    return needs[key].filter(
      (item) => !present.includes(item) || before?.[key].includes(item) || ofOthers(key).includes(item),
    )
  }
  return [
    {
      file: config,
      wire(text) {
        const wired = bring(needs)(text)
        parseConfig(valueAt(wired, []))
        return wired
      },
      unwire: bring(),
      isShared: true,
    },
    {
      file: ledgerFile(home),
      wire: (text) => setValue(text, [file], { protect: added('protect'), workspace: added('workspace') }),
      unwire: (text) => removeValue(text, [file]),
      isShared: true,
    },
  ]
}
