import { writeFileSync } from 'node:fs'
import { html, styleSheet } from '../documents.ts'
import { mcpClient } from '../interfaces.ts'
import { ANY_VERDICT, BIN, configure, glovebox, large, listening, load, node, script } from '../stage.ts'
import { compare, sizeOf } from '../table.ts'

const { safeFetch } = await load('glovebox')
const site = await listening([script('bare-server')])
const rules = { allow: ['127.0.0.1'], allowPrivate: [new URL(site.url).host] }
configure({ fetch: rules })
writeFileSync('site.css', styleSheet(10_000))
const tools = await mcpClient([BIN, 'mcp'])

const plainFetch = { "Node's fetch, of the page alone": async (url: string) => (await fetch(url)).text() }
let pages = 0

for (const size of [10_000, large(500_000)]) {
  const what = `A page of ${sizeOf(size)}`
  // Each has a new address, since web_fetch keeps what it has downloaded.
  const input = () => {
    writeFileSync(`${++pages}.html`, html(size, '<link rel="stylesheet" href="site.css">'))
    return `${site.url}/${pages}.html`
  }
  const rounds = { input, least: 2 }
  await compare(what, { library: (url: string) => safeFetch(url, rules) }, plainFetch, rounds)
  await compare(what, { gateway: (url: string) => tools.call('web_fetch', { url }, 'Verdict') }, plainFetch, rounds)
  await compare(
    what,
    { command: (url: string) => glovebox(['fetch', url], ANY_VERDICT) },
    { 'node, then its fetch': (url) => node(['-e', `fetch('${url}').then((page) => page.text())`]) },
    rounds,
  )
}

await tools.close()
await site.stop()
