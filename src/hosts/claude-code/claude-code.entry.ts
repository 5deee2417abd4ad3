import { own } from '../../json.ts'
import type { AgentContext } from '../../server/methods.ts'
import { afterCall, beforeCall, beforeSkillCommand } from './calls.ts'
import type { Client, EventName, Output } from './events.ts'
import { catchUp } from './inheritance.ts'
import { endSession, guardSettings, startSession, startSubagent } from './lifecycle.ts'
import { hearPrompt } from './prompts.ts'
import { type Visit, visitOf } from './visit.ts'

const HANDLERS: Record<EventName, (visit: Visit) => Promise<Output>> = {
  SessionStart: startSession,
  SubagentStart: startSubagent,
  UserPromptSubmit: hearPrompt,
  PreToolUse: beforeCall,
  PreSkillShellCommand: beforeSkillCommand,
  PostToolUse: afterCall,
  PostToolUseFailure: afterCall,
  ConfigChange: guardSettings,
  SessionEnd: endSession,
}

/** Translates one hook event into calls to the guard, and gives what the hook is to print. Runs in the server. */
export async function answer(
  request: { event: unknown; client: Client },
  context: AgentContext,
): Promise<Output | null> {
  const visit = visitOf(request, context)
  await catchUp(visit, context.guard)
  return (await own(HANDLERS, visit.event.hook_event_name)?.(visit)) ?? null
}
