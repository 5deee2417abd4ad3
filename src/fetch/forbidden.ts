import { rawGitHubUrl } from '../effects/hosts.ts'

/** What a model is told when a site answers 403 for `url`, so that it neither gives up on the web nor sneaks round. */
export function forbiddenNote(url: string): string {
  const raw = rawGitHubUrl(url)
  return [
    'This one site refused the request (HTTP 403). Other sites can still be fetched. The routes, in order:',
    '1. A web search for the same content.',
    "2. The site's own MCP server or API.",
    `3. A raw host for the same file${raw ? `: ${raw}` : ', if there is one.'}`,
    '4. Secondary sources, to be marked as unverified.',
    "Disguising the client is not a route: the refusal is the site's decision.",
  ].join('\n')
}
