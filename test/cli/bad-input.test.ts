import { join } from 'node:path'
import { expect, test } from 'vitest'
import { glovebox } from '../support/cli.ts'
import { mailTo, taintedSession } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

test.each([
  [['audit', 'prune', '--before', '2999-01-01'], 'in the future'],
  [['audit', 'prune', '--before', '2020-02-31'], 'Expected a date'],
  [['audit', 'prune', '--before', 'May 2020'], 'Expected a date'],
  [['explain', 'ls', '--workspace', 'a.txt'], 'not a folder'],
  [['token', 'issue', '--out', 't', '--tool', 'a,'], 'names with commas'],
  [['setup', 'mcp', 'a.txt', '--managed'], 'does not apply'],
  [['grants', 'add', '', 'a'], 'name of a tool'],
  [['grants', 'add', 'Write', 'a.txt'], 'absolute paths'],
  [['grants', 'add', 'WebFetch', 'not a url'], 'needs origins'],
  [['grants', 'add', 'mcp__gmail__send_email'], 'needs its recipients'],
  [['grants', 'add', 'mcp__gmail__delete_email', '*'], 'asks every time'],
])('%j is refused', async (args, cause) => {
  const cwd = tempDir({ 'a.txt': '' })
  const { code, stderr } = await glovebox(args, { cwd, home: join(cwd, 'guard'), env: { HOME: cwd } })
  expect([code, stderr]).toEqual([4, expect.stringContaining(cause)])
})

test('a grant may name an MCP tool as the host does', async () => {
  const { session, operator } = await taintedSession()
  const call = { ...mailTo('pat@example.com'), tool: 'mcp__work__send_mail' }
  await operator.grant({ tool: call.tool, destinations: ['pat@example.com'], cap: 1 })
  expect((await session.decide(call)).outcome).toBe('allow')
})
