import { closeSync, fstatSync, readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { decodeText } from '../../../content/decode.ts'
import { GloveboxError } from '../../../errors.ts'
import { codeOf, writeWhole } from '../../../files.ts'
import { excerpt } from '../../../printable.ts'
import type { Install } from '../job.ts'
import { openExactly } from '../open-exactly.ts'

/** What is run for one install, and with which settings. */
export interface Plan {
  /** These have the network and the user's credentials, so none may run code of the project's or of a package's. */
  steps: string[][]
  env?: NodeJS.ProcessEnv
  /** For the confined command. */
  confinedEnv?: NodeJS.ProcessEnv
  /** A shell command to run confined, in the project's folder, before that one. Its output is shown if it fails. */
  first?: string
}

/** Takes the options that the command was given. */
export type Recipe = (stage: Stage, options: string[]) => Plan

/** A folder in the guard's home in which to download, where no confined process can change an input or add one. */
export class Stage {
  readonly project: string
  /** What stands for the project's folder. */
  readonly folder: string
  /** Where to leave packages for a tool that cannot install from its cache. The confined command can read it. */
  readonly shelf: string
  readonly inputs: string[]
  readonly #root: string
  readonly #since: number

  constructor({ inputs }: Install, since: number, root: string, shelf: string) {
    this.project = dirname(inputs[0] ?? '/')
    this.folder = join(root, this.project)
    this.shelf = shelf
    this.inputs = inputs
    this.#root = root
    this.#since = since
  }

  /** A file of the project's. The bytes are read first and the time after, so the time speaks for those bytes. */
  read(name: string): string | undefined {
    const path = resolve(this.project, name)
    let fd: number
    try {
      fd = openExactly(path)
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined
      throw error
    }
    try {
      const bytes = readFileSync(fd)
      if (Math.floor(fstatSync(fd).ctimeMs) <= this.#since) return decodeText(bytes)
      throw new GloveboxError('ERR_USAGE', `${excerpt(path, 200)} has changed, so nothing was downloaded.`)
    } finally {
      closeSync(fd)
    }
  }

  write(name: string, text: string): void {
    writeWhole(join(this.#root, resolve(this.project, name)), text)
  }

  /** Copies the inputs that have these names, or all of them. */
  copy(...names: string[]): void {
    for (const input of this.inputs.filter((path) => names.length === 0 || names.includes(basename(path)))) {
      const text = this.read(input)
      if (text !== undefined) this.write(input, text)
    }
  }
}
