import type { SessionStatus } from '../../guard/api.ts'

/** Such as "3 external sources read, 1 suspect". */
export function statusLine({ taint, sources, suspect }: SessionStatus): string {
  const read = `${sources || 'no'} external source${sources === 1 ? '' : 's'} read`
  return [read, suspect > 0 && `${suspect} suspect`, taint === 'quarantined' && 'quarantined']
    .filter(Boolean)
    .join(', ')
}
