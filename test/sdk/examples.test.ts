import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

test.each(['ai-sdk', 'openai-agents'])('the %s example holds the leak', async (name) => {
  const { stdout } = await promisify(execFile)(process.execPath, [`examples/${name}.mjs`])
  expect(stdout).toMatch(/^Held for the user: send_mail/)
  expect(stdout).not.toContain('Sent to')
})
