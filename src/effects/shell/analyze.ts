import type { Act, Places } from '../acts.ts'

/** What a shell command would do. No command is proven harmless yet, so each is opaque. */
export function analyzeShell(command: string, _places: Places): Act[] {
  return command.trim() === '' ? [] : [{ kind: 'opaque', runner: false, rule: 'unknown command' }]
}
