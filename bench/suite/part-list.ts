/** Every part, in the order in which they run. Each is the script `parts/NAME.ts`. */
export const PARTS: Record<string, string> = {
  start: 'commands from a cold start',
  scan: 'each format, small and large',
  pages: 'whole pages, and real mail and PDFs',
  folder: 'a folder of mixed files',
  fetch: 'a page and its style sheet, over loopback',
  guard: 'hear, decide, admit and checkReply',
  gateway: 'the official MCP client, reading through the official filesystem server',
  hook: "Claude Code's events, the server's work included",
  tokens: 'issuing, narrowing, checking and presenting them',
  sandbox: 'WASI programs, the file tools and confined commands',
  receipts: 'writing, exporting and verifying them',
  server: "its memory, and other agents' waits, on the largest inputs allowed",
}
