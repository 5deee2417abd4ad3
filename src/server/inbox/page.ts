import { readFile } from 'node:fs/promises'
import type { Hono } from 'hono'
import { packageFile } from '../../install.ts'

const SELF = ["'self'"]
const NONE = ["'none'"]

/** The page shows hostile text. Were any of it ever parsed as markup, it could run nothing and load nothing. */
export const CONTENT_SECURITY_POLICY = {
  defaultSrc: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  fontSrc: SELF,
  imgSrc: SELF,
  connectSrc: SELF,
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
  requireTrustedTypesFor: ["'script'"],
  trustedTypes: NONE,
}

const TYPES: Record<string, string> = {
  'index.html': 'text/html; charset=utf-8',
  'inbox.js': 'text/javascript; charset=utf-8',
  'base.css': 'text/css; charset=utf-8',
  'parts.css': 'text/css; charset=utf-8',
  'views.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
}

/** The page's own files. They hold no data, so they need no sign-in. */
export function servePage(app: Hono): void {
  for (const [name, type] of Object.entries(TYPES)) {
    app.get(name === 'index.html' ? '/' : `/${name}`, async (c) =>
      c.body(await readFile(packageFile(`dist/inbox/${name}`)), 200, { 'content-type': type }),
    )
  }
}
