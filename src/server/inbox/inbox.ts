import type { LiveGuard } from '../live-guard.ts'
import { openBrowserOnDesktop } from './browser.ts'
import { inboxLink, loopbackOrigin } from './links.ts'
import type { SignIns } from './sign-ins.ts'

/** What the inbox's routes and its notifications share. */
export interface Inbox {
  live: LiveGuard
  signIns: SignIns
  /** The origin at which the user's own proxy shows it, if there is one. */
  publicOrigin: string | undefined
}

/** Opens the user's browser, signed in. The link is made only now, so no notification ever holds it. */
export const openSignedIn = ({ signIns }: Inbox, port: number, request: string | undefined): Promise<boolean> =>
  openBrowserOnDesktop(inboxLink(loopbackOrigin(port), { request, code: signIns.newCode('opened') }))
