import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

const made: string[] = []

/** A fresh folder holding `files`, removed when the test file ends. Objects are written as JSON. */
export function tempDir(files: Record<string, string | Uint8Array | object> = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'glovebox-')))
  made.push(dir)
  for (const [name, body] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(join(dir, name), typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body))
  }
  return dir
}

export function removeTempDirs() {
  for (const dir of made.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
}
