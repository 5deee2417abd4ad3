export const EFFECTS = [
  'read',
  'local',
  'search',
  'fetch',
  'edit',
  'shell',
  'message',
  'write',
  'grant',
  'spend',
  'delete',
  'account',
  'send',
  'steer',
] as const

export type Effect = (typeof EFFECTS)[number]

/** What an argument is for. A `value` (date, number, choice) is not matched against the user's words. */
export const ROLES = ['destination', 'item', 'title', 'text', 'value', 'path', 'command'] as const

export type Role = (typeof ROLES)[number]
