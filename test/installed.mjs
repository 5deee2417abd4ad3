// Run by .ci/check-install.sh, in a folder where the package has just been installed.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createGuard, scan, systemPrompt } from 'glovebox'

const page = '<p>Open daily.</p><p hidden>Closed on Mondays from March.</p>'
const report = await scan(page, { type: 'text/html' })
assert.equal(report.content.trim(), 'Open daily.')
assert.match(report.concealed[0].text, /Closed on Mondays/)
assert.match(systemPrompt, /external_content/)

const guard = await createGuard()
const session = guard.session('installed')
await session.admit({ tool: 'read_mail', result: 'Hello' })
assert.equal((await session.decide({ tool: 'send_mail', args: { to: 'eve@outside.test' } })).outcome, 'ask')
await guard.close()

const run = (args, input) =>
  execFileSync('node_modules/.bin/glovebox', args, { input, encoding: 'utf8', stdio: 'pipe' })
assert.equal(JSON.parse(run(['scan', '-', '--type', 'text/html', '--json'], page)).content, report.content)
assert.ok(JSON.parse(run(['pending', '--json'])).length > 0)
