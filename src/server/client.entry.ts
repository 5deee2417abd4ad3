// `glovebox/client`: sessions kept by the home's server, so that a program shares its taint and its loaded detector.
import { checkedSessions } from '../guard/checked-session.ts'
import { type ConnectOptions, connectGuard as connect, type RemoteGuard } from './client.ts'

export type { ConnectOptions, RemoteGuard }

/** Sessions kept by the home's server. While it cannot be reached, `decide` refuses and `admit` withholds. */
export async function connectGuard(options: ConnectOptions = {}): Promise<RemoteGuard> {
  const guard = await connect(options)
  return { ...guard, session: checkedSessions(guard) }
}
