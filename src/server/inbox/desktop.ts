import { type Program, powerShell, run } from './programs.ts'

/** Notifications stay in a history and show on a locked screen, so both fields are free of content and credentials. */
export interface Notice {
  text: string
  link: string
}

const TITLE = 'Glovebox'
const CLICKED = 'default'

// `display notification` cannot report a click, so this is an alert.
const APPLESCRIPT = `on run argv
set reply to display alert "${TITLE}" message (item 1 of argv) buttons {"Later", "Review"} giving up after 600
if button returned of reply is "Review" then return "${CLICKED}"
end run`

const BALLOON = [
  'Add-Type -AssemblyName System.Windows.Forms, System.Drawing',
  '$icon = New-Object System.Windows.Forms.NotifyIcon',
  '$icon.Icon = [System.Drawing.SystemIcons]::Shield',
  '$icon.Visible = $true',
  `$clicked = { [Console]::Out.Write('${CLICKED}'); [System.Windows.Forms.Application]::Exit() }`,
  '$icon.add_BalloonTipClicked($clicked)',
  '$icon.add_Click($clicked)',
  `$icon.ShowBalloonTip(30000, '${TITLE}', $env:GLOVEBOX_TEXT, 'None')`,
  '[System.Windows.Forms.Application]::Run()',
  '$icon.Dispose()',
].join('; ')

const notifySend = ({ text, link }: Notice, ...options: string[]): Program => ({
  file: 'notify-send',
  args: [`--app-name=${TITLE}`, '--icon=security-high', ...options, '--', text, link],
})

/** Each stays for as long as its notification does, and prints `CLICKED` if it is. */
function notifierOf(platform: NodeJS.Platform, notice: Notice): Program {
  if (platform === 'win32') return powerShell(BALLOON, { GLOVEBOX_TEXT: notice.text })
  if (platform === 'darwin') return { file: 'osascript', args: ['-e', APPLESCRIPT, notice.text] }
  return notifySend(notice, `--action=${CLICKED}=Review`)
}

/** `linked`: it is up, but cannot report a click, so its link is the way in. `gone`: closed, or there is no desktop. */
export async function notify(notice: Notice, signal: AbortSignal): Promise<'clicked' | 'linked' | 'gone'> {
  const { stdout, stderr } = await run(notifierOf(process.platform, notice), signal)
  if (stdout.trim() === CLICKED) return 'clicked'
  if (stderr.includes('Actions are not supported')) return 'linked'
  // Before version 0.7.10, notify-send refuses the option and shows nothing.
  const isOld = stderr.includes('--action')
  return isOld && (await run(notifySend(notice), signal)).ok ? 'linked' : 'gone'
}
