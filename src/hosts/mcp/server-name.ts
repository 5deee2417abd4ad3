import { resolve } from 'node:path'
import { digestOf } from '../../guard/digest.ts'

/** The name under which Glovebox's own tools are labelled. No other server may go by it. */
export const OWN_SERVER = 'glovebox'

/** The id under which a host's plugin decides a call of those tools, where the host passes no id on to a server. */
export const ownCallId = (agent: string, tool: unknown, args: unknown): string => digestOf([agent, tool, args ?? {}])

/** Programs and subcommands that only start something else. */
const LAUNCHER =
  /^(node|nodejs|npx|npm|pnpm|pnpx|yarn|bun|bunx|deno|tsx|ts-node|uv|uvx|pipx|poetry|python[\d.]*|py|ruby|java|dotnet|go|cargo|docker|podman|env|cmd|c|sh|bash|run|exec|dlx|x|tool|start|mcp-remote)$/

/** Launchers' options whose value is the next word. */
const TAKES_VALUE =
  /^(-[ervpuw]|--(env|env-file|volume|mount|name|network|user|workdir|entrypoint|platform|from|with|python|directory|project|package|registry|import|require|loader|prefix))$/

/** File and folder names that many servers share. The folder or scope above says more. */
const GENERIC = /^(index|main|__main__|server|cli|app|mcp|mcp[-_]server|dist|build|out|src|lib|bin|\.bin|)$/

const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|jar|dll|exe|cmd)$/

const lastStep = (word: string): string => word.split(/[\\/]/).at(-1)?.replace(SCRIPT, '') ?? ''

function nameIn(word: string, cwd: string): string {
  if (/^https?:\/\//.test(word)) return URL.parse(word)?.host ?? word
  const path = SCRIPT.test(word) || word.startsWith('.') ? resolve(cwd, word) : word
  // A version, tag or digest is not part of the name: an upgrade must meet the pins of the version before.
  const steps = path.split(/[\\/]/).map((step) => step.replace(/^@|[@:=].*/g, '').replace(SCRIPT, ''))
  return steps.findLast((step) => !GENERIC.test(step)) ?? lastStep(word)
}

/**
 * A name for the server that a command starts: its package, image or script. It comes from the user's own words,
 * since a server that could name itself could take over another's labels, or shed its pins.
 */
export function serverName(command: string[], cwd = process.cwd()): string {
  const words = command.flatMap((word, index) => (command[index - 1] === '-c' ? word.split(/\s+/) : word))
  const target = words.find(
    (word, index) =>
      !/^-|^\w+=[^=]|^\w+=$/.test(word) && !LAUNCHER.test(lastStep(word)) && !TAKES_VALUE.test(words[index - 1] ?? ''),
  )
  const name = nameIn(target ?? '.', cwd)
  return name.toLowerCase() === OWN_SERVER ? `${name}-server` : name
}
