import type { Command } from 'commander'
import { GloveboxError } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { openBrowser } from '../../server/inbox/browser.ts'
import { runningServer, type SignInLinks, signInLinks } from '../../server/instance.ts'
import { Link } from '../../server/link.ts'
import { refuseUnderSystemGuard } from '../../server/system.ts'
import { print } from '../print.ts'

/** Saying hello starts a server if none runs, and makes an older one that started on demand give way. */
async function linksOf(home: string): Promise<SignInLinks> {
  refuseUnderSystemGuard()
  const link = new Link({ home })
  try {
    if (!link.isToService) await link.request('hello', {}, { repeatable: true })
    const running = await runningServer(home)
    if (running) return await signInLinks(running)
    throw new GloveboxError('ERR_GUARD_UNREACHABLE', `No server is running in ${home}.`, {
      hint: "If the guard runs as another user, run `glovebox inbox --print` as that user, with the guard's home.",
    })
  } finally {
    await link.close()
  }
}

export function define(command: Command): void {
  command.option('--print', 'only print a sign-in link').action(async (options: { print?: boolean }) => {
    const { opened, printed, remote } = await linksOf(resolveHome())
    if (options.print) return print(remote ?? printed)
    print(
      (await openBrowser(opened))
        ? 'The inbox is opening in your browser. If it does not, this link signs you in, once:'
        : 'Open this link in a browser. It signs you in, once:',
      `  ${printed}`,
      ...(remote ? ['Or, on another device:', `  ${remote}`] : []),
    )
  })
}
