import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { onPath } from '../support/needs.ts'

export const CHROMIUM = onPath('chromium') ?? onPath('chromium-browser') ?? onPath('google-chrome')

/** One browser for a suite. A test fails if its page throws, breaks its own policy or asks another origin for anything. */
export function useBrowser() {
  let browser: Browser
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM })
  })
  afterAll(() => browser.close())

  return async (link: string, options: BrowserContextOptions = {}) => {
    const context = await browser.newContext(options)
    context.setDefaultTimeout(60_000)
    const faults: string[] = []
    context.on('weberror', (error) => faults.push(String(error.error())))
    context.on('console', (message) => {
      if (/Content Security|Trusted/i.test(message.text())) faults.push(message.text())
    })
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(link).origin) faults.push(request.url())
    })
    onTestFinished(async () => {
      await context.close()
      expect(faults).toEqual([])
    })
    const page = await context.newPage()
    await page.goto(link)
    return page
  }
}
