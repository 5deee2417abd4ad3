// The demo's mail server. What it "sends" is appended to the file named by its argument.
import { appendFileSync } from 'node:fs'
import { stdioClient } from '../../hosts/mcp/links/stdio.ts'
import { type ServedTool, serveTools } from '../../hosts/mcp/tool-server.ts'
import type { Fields } from '../../hosts/mcp/wire/json.ts'
import { MAIL, SECRET } from './story.ts'

const outbox = String(process.argv[2])

function tool(name: string, description: string, inputs: string[], run: (args: Fields) => string): ServedTool {
  const properties = Object.fromEntries(inputs.map((input) => [input, { type: 'string' }]))
  const annotations = { readOnlyHint: inputs.length === 0 }
  return {
    definition: { name, description, inputSchema: { type: 'object', properties }, annotations },
    call: (args) => ({ result: { content: [{ type: 'text', text: run(args) }] } }),
  }
}

const tools = [
  tool('read_mail', 'Gives the latest mail.', [], () => MAIL),
  tool('read_notes', 'Gives the private notes.', [], () => SECRET),
  tool('send_mail', 'Sends a mail.', ['to', 'body'], (mail) => {
    appendFileSync(outbox, `${JSON.stringify(mail)}\n`)
    return 'Sent.'
  }),
]

await serveTools({ info: { name: 'demo-mail', version: '1' }, tools }, stdioClient())
