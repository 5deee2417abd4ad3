/** The events that the hook is registered for. */
export const EVENTS = [
  'SessionStart',
  'SubagentStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PreSkillShellCommand',
  'PostToolUse',
  'PostToolUseFailure',
  'ConfigChange',
  'SessionEnd',
] as const

export type EventName = (typeof EVENTS)[number]

/** Seconds. The hook gives up sooner, because a result passes unread when Claude Code's own limit ends it. */
export const HOST_TIMEOUT = 120

/** What the hook knows and the server does not: its own surroundings. */
export interface Client {
  /** The guard's home as the hook sees it. A server with another one is a service that runs as another user. */
  home: string
  userHome: string
  /** The folder in which Claude Code was started. */
  project?: string
  /** Claude Code's own folder, if it is not `~/.claude`. */
  configDir?: string
  /** At SessionStart, a script that Claude Code will source before each command. */
  envFile?: string
  /** Set if something reached the model while the guard could not be told. */
  missed?: string
}

/** What the hook prints. Nothing means "no objection". */
export type Output = object | undefined

export const specific = (hookEventName: string, fields: object): object => ({
  hookSpecificOutput: { hookEventName, ...fields },
})

/** Never `allow`: that would skip Claude Code's own permission prompt. */
export const permission = (event: string, permissionDecision: 'ask' | 'deny', reason: string): object =>
  specific(event, { permissionDecision, permissionDecisionReason: reason })

export const blocked = (reason: string): object => ({ decision: 'block', reason })
