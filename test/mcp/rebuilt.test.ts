import { expect, test } from 'vitest'
import { screenMessage } from '../../src/hosts/mcp/screen/screen.ts'
import { guardWith } from '../support/guard.ts'

async function screened(result: Record<string, unknown>): Promise<any> {
  const { guard } = await guardWith()
  const message = await screenMessage(guard.session('s'), 'tools/call', { result }, { call: { tool: 'read_mail' } })
  return 'body' in message && message.body.result
}

test('a field keeps its text when its key is cleaned', async () => {
  const structuredContent = {
    '\u001b[1mHigh': 'The tide is high at nine.',
    id: 'a1',
    '\u001b[1mLow': ['It is low at three.'],
  }
  expect((await screened({ content: [], structuredContent })).structuredContent).toEqual({
    High: expect.stringContaining('high at nine'),
    id: 'a1',
    Low: [expect.stringContaining('low at three')],
  })
})

test('a blob of text declares the encoding that it is delivered in', async () => {
  const blob = Buffer.from('Café', 'latin1').toString('base64')
  const given = { uri: 'menu://a', mimeType: 'text/csv; charset=latin1; header=absent', blob }
  const [{ resource }] = (await screened({ content: [{ type: 'resource', resource: given }] })).content
  expect(resource.mimeType).toBe('text/csv; charset=utf-8; header=absent')
  expect(Buffer.from(resource.blob, 'base64').toString()).toContain('Café')
})
