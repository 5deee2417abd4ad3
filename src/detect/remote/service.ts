/** The wire format and limits of one kind of remote detector. */
export interface Service {
  url: string
  defaults: { apiKeyEnv?: string; timeoutMs: number; concurrency: number; chunkChars: number }
  /** The body of a request that asks all seven questions about `text`. */
  request(text: string): object
  /** What the reply gives for each question, not yet checked. */
  answers(reply: unknown): unknown
  /** The service's own score at which a text is suspect. */
  suspectAt: number
  /** Whether an error's body says that the text was too long. */
  tooLong: RegExp
}

/** Why a chunk went unscored. The message is ours: a service's own words could quote the input. */
export class Unscored extends Error {}

export class TooLong extends Unscored {}

export const endpoint = (root: string, path: string): string => {
  const url = new URL(root)
  url.pathname = url.pathname.replace(/\/?$/, path)
  return url.href
}
