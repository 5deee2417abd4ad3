// Any port will do, so that an SSH tunnel works.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/

interface SiteHeaders {
  host?: string | undefined
  origin?: string | undefined
}

/** A web page can reach loopback: under its own name by DNS rebinding, or from its own origin. These headers show both. */
export function isSameSite({ host = '', origin }: SiteHeaders, publicOrigin?: string): boolean {
  const reached = LOOPBACK_HOST.test(host) ? `http://${host}` : `https://${host}` === publicOrigin && publicOrigin
  // A proxy may pass the public name on, or put this server's own in its place.
  return Boolean(reached) && (origin === undefined || origin === reached || origin === publicOrigin)
}
