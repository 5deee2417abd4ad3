import { launch, type Program, powerShell, run } from './programs.ts'

/** On macOS and Windows the link travels in the environment, which other users cannot read. For Linux, see own-user.ts. */
export function openerOf(platform: NodeJS.Platform, link: string): Program {
  const env = { GLOVEBOX_LINK: link }
  if (platform === 'win32') return powerShell('Start-Process $env:GLOVEBOX_LINK', env)
  if (platform === 'darwin')
    return { file: 'osascript', args: ['-e', 'open location (system attribute "GLOVEBOX_LINK")'], env }
  return { file: 'xdg-open', args: [link] }
}

/** Opens the user's own browser, and tells whether that worked. */
export const openBrowser = (link: string, env?: NodeJS.ProcessEnv): Promise<boolean> =>
  launch({ env, ...openerOf(process.platform, link) })

const DISPLAY_LINE = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_CURRENT_DESKTOP|XDG_DATA_DIRS)=(.*)$/gm
const LOOKUP_MS = 2000

/** The same for a server that an MCP client started without a display. The desktop has told systemd where it is. */
export async function openBrowserOnDesktop(link: string): Promise<boolean> {
  if (process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return openBrowser(link)
  const lookup = { file: 'systemctl', args: ['--user', 'show-environment'] }
  const { stdout } = await run(lookup, AbortSignal.timeout(LOOKUP_MS))
  return openBrowser(link, Object.fromEntries([...stdout.matchAll(DISPLAY_LINE)].map((match) => match.slice(1))))
}
