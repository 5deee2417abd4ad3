import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { onPath } from '../support/needs.ts'

export const CHROMIUM = onPath('chromium') ?? onPath('chromium-browser') ?? onPath('google-chrome')

export const sees = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor()
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const go = (page: Page, name: string) => page.getByRole('navigation', { name: 'Views' }).getByText(name).click()
export const card = (page: Page, to: string) => page.getByRole('article', { name: `Send mail to ${to}` })
export const isArmed = (page: Page) => page.locator('[name=once][aria-disabled=false]').waitFor()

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
