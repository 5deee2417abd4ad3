import { appendFileSync, existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { realOrSame, textIn, writeWhole } from '../../files.ts'
import type { Layout } from './layout.ts'
import { type Protection, protectionOf } from './protection.ts'
import { decoded, type Survey, survey } from './survey.ts'
import { sweep } from './sweep.ts'

/** The file exists while confined code may be running. It lists the files that a person has approved since. */
const runningFile = (folder: string): string => join(folder, 'running')

export const isRunning = (folder: string): boolean => existsSync(runningFile(folder))

/** Spares a steering file that a person has just approved, while a dev server is running confined. */
export function spare(folder: string, file: string): void {
  if (isRunning(folder)) appendFileSync(runningFile(folder), `${realOrSame(file)}\0`)
}

/** The steering files as they were before a group's confined code began to run. */
export class Watch {
  readonly #home: string
  readonly #folder: string
  readonly #watched = new Map<string, { layout: Layout; before: Survey['steering'] }>()
  /** What has been done and not yet reported. */
  readonly notes: string[] = []

  /** `folder` is the group's. */
  constructor(home: string, folder: string) {
    this.#home = home
    this.#folder = folder
  }

  get isOn(): boolean {
    return this.#watched.size > 0
  }

  /** Call before a command starts. */
  begin(layout: Layout): Protection {
    if (!this.isOn) writeWhole(runningFile(this.#folder), '')
    const key = JSON.stringify(layout)
    const before = this.#watched.get(key)?.before
    const now = before ? this.#swept(layout, before) : survey(layout)
    if (!before) this.#watched.set(key, { layout, before: now.steering })
    return protectionOf(layout, now)
  }

  /** `last` says that no confined process was left when this call began. */
  sweep(last: boolean): void {
    for (const { layout, before } of this.#watched.values()) this.#swept(layout, before)
    if (!last) return
    this.#watched.clear()
    rmSync(runningFile(this.#folder), { force: true })
  }

  #swept(layout: Layout, before: Survey['steering']): Survey {
    const now = survey(layout)
    const spared = (textIn(runningFile(this.#folder)) ?? '').split('\0')
    for (const [raw, target] of now.steering) {
      const isSpared = spared.some((file) => `${file}/`.startsWith(`${decoded(raw)}/`))
      if (isSpared && target === undefined) before.set(raw, undefined)
    }
    this.notes.push(...sweep(before, now.steering, this.#home))
    return now
  }
}
