export const loopbackOrigin = (port: number): string => `http://127.0.0.1:${port}`

interface Target {
  /** The request whose card to show. */
  request?: string | undefined
  /** Signs a browser in, once. Without it, the link holds no credential. */
  code?: string | undefined
}

/** All of it is in the fragment, which a browser sends to no server and puts in no `Referer`. */
export const inboxLink = (origin: string, { request, code }: Target): string =>
  `${origin}/#/approvals${request ? `/${request}` : ''}${code ? `?code=${code}` : ''}`
