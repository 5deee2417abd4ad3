/** Every command, in the order of `--help`. Each is defined in `commands/NAME.ts`, loaded only when it runs. */
export const COMMANDS: Record<string, Record<string, string>> = {
  'Get started:': {
    demo: 'watch a hidden order being stopped',
    setup: 'wire the guard into an agent host',
    doctor: 'prove that the guard is on',
  },
  'Guard an agent:': {
    mcp: 'guard an MCP server, or serve the built-in tools',
    hook: "answer one event from a host's hook",
    serve: "run the guard's server in the foreground",
    stop: "stop the guard's server",
  },
  'Decide:': {
    inbox: 'open the inbox in a browser',
    pending: 'list what is waiting for you',
    approve: 'allow a waiting request',
    decline: 'refuse a waiting request',
    sessions: 'list sessions and what they have read',
    clear: "clear a session's taint",
    grants: 'list, add and revoke standing grants',
    ports: 'open a port to or from confined commands',
  },
  'Inspect:': {
    scan: 'show what a person sees in a document, and what they do not',
    fetch: 'fetch a URL safely, then scan it',
    explain: 'say what a shell command would do, and how it is decided',
    replay: 'run recorded conversations through the policy',
    tools: "show each tool's label and where it came from",
    audit: 'read and verify the signed receipts',
  },
  'Hard boundaries:': {
    confine: 'run a command in the shell sandbox',
    run: 'run a WASI program in the sandbox',
    token: 'issue, narrow, verify and revoke capability tokens',
    store: 'move a SQLite home into PostgreSQL',
  },
}
