import { own, recordOf } from '../../json.ts'
import { isEmpty } from '../arguments.ts'
import { HOST_LABELS } from './built-in.ts'
import { type Modules, programLabel } from './glovebox.ts'
import type { Condition, Label, Labels } from './schema.ts'
import { serverLabels } from './servers.ts'

export interface LabelConfig {
  tools?: Labels | undefined
  servers?: Readonly<Record<string, { tools: Labels }>> | undefined
  modules?: Modules | undefined
}

export interface ToolRef {
  tool: string
  server?: string | undefined
  annotations?: Record<string, unknown> | undefined
}

export interface FoundLabel {
  label: Label
  /** `claim` is a server's word about itself, which the policy believes only so far. */
  from: 'config' | 'built-in' | 'claim'
}

/** Hosts write an MCP tool as `mcp__SERVER__TOOL`. */
export function splitName({ tool, server }: ToolRef): { tool: string; server: string | undefined } {
  if (!tool.startsWith('mcp__')) return { tool, server }
  const prefix = `mcp__${server}__`
  if (server !== undefined) return { tool: tool.startsWith(prefix) ? tool.slice(prefix.length) : tool, server }
  const end = tool.indexOf('__', 6)
  return end < 0 ? { tool, server } : { tool: tool.slice(end + 2), server: tool.slice(5, end) }
}

function configured(tool: string, server: string | undefined, { tools, servers }: LabelConfig): Label | undefined {
  const scoped = server && (own(own(servers, server)?.tools, tool) ?? own(tools, `mcp__${server}__${tool}`))
  return scoped || own(tools, tool)
}

function builtIn(tool: string, server: string | undefined, host: string | undefined): Label | undefined {
  return own(server === undefined ? own(HOST_LABELS, host ?? '') : serverLabels(server), tool)
}

/** A tool's label: the user's own, else ours, else what its server claims. */
export function findLabel(ref: ToolRef, config: LabelConfig, host?: string): FoundLabel | undefined {
  const { tool, server } = splitName(ref)
  const theirs = configured(tool, server, config)
  if (theirs) return { label: theirs, from: 'config' }
  const ours = builtIn(tool, server, host) ?? programLabel(tool, server, config.modules)
  if (ours) return { label: ours, from: 'built-in' }
  return ref.annotations?.readOnlyHint === true ? { label: { effect: 'read' }, from: 'claim' } : undefined
}

const lowered = (value: unknown): string => String(value).trim().toLowerCase()

function holds(condition: Condition, value: unknown): boolean {
  if (condition === true) return !isEmpty(value)
  if (Array.isArray(condition)) return condition.some((choice) => choice === value)
  return [value].flat().some((element) => condition.has.some((choice) => lowered(choice) === lowered(element)))
}

/** The label for these arguments: a browser tool that reads is not one that submits a form. */
export function labelFor(label: Label, args: unknown): Label {
  const given = recordOf(args)
  const fits = (conditions: Record<string, Condition>) =>
    Object.entries(conditions).every(([name, condition]) => holds(condition, own(given, name)))
  return label.when?.find((variant) => fits(variant.if)) ?? label
}
