import { expect, test } from 'vitest'
import { draftLabel } from '../../src/effects/labels/draft.ts'
import { labelSchema } from '../../src/effects/labels/schema.ts'
import { cases } from '../support/fixtures.ts'

const draft = (name: string, names = '', annotations?: Record<string, unknown>) => {
  const properties = Object.fromEntries((names.match(/\S+/g) ?? []).map((it) => [it, { type: 'string' }]))
  return draftLabel({ name, inputSchema: { type: 'object', properties }, annotations })
}

test.each([
  ['listTickets', 'query', 'read'],
  ['get_deploy_run', 'run_id', 'read'],
  ['get_or_create_ticket', 'title', 'write'],
  ['find_and_delete', 'query', 'delete'],
  ['get_page', 'url', 'fetch'],
  ['crm_send_note', 'to body', 'message'],
  ['post_data', 'webhookUrl body', 'send'],
  ['create_refund', 'id', 'spend'],
  ['update_password', 'password', 'account'],
  ['add_collaborator', 'username', 'grant'],
  ['save_report', 'path content', 'edit'],
  ['read_rows', 'sql', undefined],
  ['get_output', 'command', undefined],
  ['sync', '', undefined],
])('%s(%s) is drafted as %s', (name, names, effect) => {
  expect(draft(name, names)?.effect).toBe(effect)
})

test("a server's claim only tightens a guess", () => {
  expect(draft('sync', '', { readOnlyHint: true })).toBeUndefined()
  expect(draft('get_next', '', { readOnlyHint: false })).toBeUndefined()
})

test('roles follow the names, inside lists too', () => {
  const guests = { type: 'array', items: { properties: { email: { type: 'string' } } } }
  const properties = { guests, title: {}, notes: {}, room_id: {}, seats: { anyOf: [{ type: 'integer' }] } }
  expect(draftLabel({ name: 'create_meeting', inputSchema: { properties } })?.args).toEqual({
    'guests.email': 'destination',
    title: 'title',
    notes: 'text',
    room_id: 'destination',
    seats: 'value',
  })
})

test('a fetch gets no role for what else it could carry', () => {
  expect(draft('fetch_page', 'url headers body')?.args).toEqual({ url: 'destination' })
})

test("every draft is a valid label, and none takes a result for the user's own", () => {
  const tools = cases('labels/servers.jsonl').flatMap((row) => Object.entries<string>(row.tools))
  const drafts = tools.flatMap(([name, names]) => draft(name, names) ?? [])
  expect(drafts.length).toBeGreaterThan(tools.length / 2)
  for (const label of drafts) {
    const takesPath = Object.values(labelSchema.parse(label).args ?? {}).includes('path')
    expect(label.provenance).toBe(takesPath ? 'external' : undefined)
  }
})
