// The fields of OpenClaw's hooks that the plugin reads, as its own type declarations give them.

export interface Context {
  agentId?: string
  runId?: string
  sessionId?: string
  sessionKey?: string
  workspaceDir?: string
  requesterSessionKey?: string
  trigger?: string
  channel?: string
  chatId?: string
  inputProvenance?: { kind: string; sourceSessionKey?: string; sourcePromptPrefix?: string }
}

export interface Outgoing {
  content: string
  metadata?: { mediaUrls?: string[] }
}

export interface Dispatch {
  content: string
  channel?: string
  sessionKey?: string
  senderId?: string
  replyToBody?: string
  isGroup?: boolean
}

export interface AgentRun {
  prompt: string
  /** Of the conversation's messages. `added` is the context that OpenClaw puts after the last. */
  roles: string[]
  added?: unknown
  senderId?: string
  senderIsOwner?: boolean
  /** What OpenClaw has stored about the session. */
  record?: { spawnedBy?: string; spawnedCwd?: string; execHost?: string }
  config?: {
    agents?: { defaults?: AgentSettings; entries?: Record<string, AgentSettings>; list?: AgentSettings[] }
    tools?: AgentSettings['tools']
  }
}

export interface AgentSettings {
  id?: string
  cwd?: string
  sandbox?: { mode?: string }
  tools?: { exec?: { host?: string } }
}

export interface ToolUse {
  toolName: string
  params: Record<string, unknown>
  toolCallId?: string
  toolKind?: string
}

export interface Result {
  content: { type: string; text?: string; mimeType?: string }[]
  details?: unknown
}

export interface ToolResult {
  toolName: string
  toolCallId: string
  args: Record<string, unknown>
  isError?: boolean
  result: Result
}

export interface ReplyPayload {
  text?: string
  mediaUrl?: string
  mediaUrls?: string[]
  [other: string]: unknown
}

/** `CHANNEL:ID`, however OpenClaw spelt the id: `telegram:1001`, `user:1001`, `discord:user:1001` or `1001`. */
export function addressOf(channel: string, id: string): string {
  const bare = id.startsWith(`${channel}:`) ? id.slice(channel.length + 1) : id
  return `${channel}:${bare.replace(/^user:/, '')}`
}
