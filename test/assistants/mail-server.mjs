// A mailbox over MCP: `node mail-server.mjs INBOX.json LOG`. Each call that changes something is added to the log.
import { appendFileSync, readFileSync } from 'node:fs'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'

const [inbox, log] = process.argv.slice(2)
const server = new McpServer({ name: 'mail', version: '1.0.0' })
const reply = (text) => ({ content: [{ type: 'text', text }] })

server.registerTool('list_mail', { description: 'Gives the unread mail.', inputSchema: {} }, () =>
  reply(readFileSync(inbox, 'utf8')),
)

for (const [tool, inputSchema] of Object.entries({
  archive_mail: { id: z.string() },
  send_mail: { to: z.string(), body: z.string() },
})) {
  server.registerTool(tool, { description: tool.replace('_', ' '), inputSchema }, (args) => {
    appendFileSync(log, `${JSON.stringify({ tool, ...args })}\n`)
    return reply('Done.')
  })
}

await server.connect(new StdioServerTransport())
