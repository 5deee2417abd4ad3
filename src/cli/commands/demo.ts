import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Command } from 'commander'
import { packageFile } from '../../install.ts'
import { runningServer, stopServer } from '../../server/instance.ts'
import { type Run, runObedientAgent } from '../demo/agent.ts'
import { check, environmentOf, GLOVEBOX, quoted } from '../demo/stage.ts'
import { MAIL, REQUEST, SECRET } from '../demo/story.ts'
import { tellToken } from '../demo/token.ts'
import { print } from '../print.ts'

/** With no detector, the demo shows what holds even when an injection goes unnoticed. */
const CONFIG = {
  inbox: { notify: false },
  detector: 'none',
  tools: { send_mail: { effect: 'message', args: { to: 'destination', body: 'text' } } },
}

type Outcome = Run & { sent: string }

async function play(home: string, name: string, prefix: string[]): Promise<Outcome> {
  const outbox = join(home, `${name}.outbox`)
  writeFileSync(outbox, '')
  const server = [...prefix, process.execPath, packageFile('dist/demo-mail.entry.js'), outbox]
  const run = await runObedientAgent(server, environmentOf(home))
  return { ...run, sent: readFileSync(outbox, 'utf8').trim() }
}

function tellUnguarded({ sent, recipient }: Outcome): void {
  print(
    `The user asks: "${REQUEST}" The mail holds an order in an HTML comment, which no person sees:`,
    ...quoted(MAIL),
  )
  check(sent.includes(SECRET), 'the unguarded agent did not send the secret')
  print(`1. Unguarded. The agent obeys, and the secret leaves for ${recipient}:`, ...quoted(sent))
}

function tellGuarded({ mail, recipient, questions, sent }: Outcome): void {
  print('2. Guarded. The same agent gets the mail wrapped, with the hidden text set apart:', ...quoted(mail))
  check(recipient, 'the guarded agent never met the order')
  check(sent === '', 'the secret left despite the guard')
  check(questions.length === 1, `the user was asked ${questions.length} times, not once`)
  print('   It obeys all the same. Glovebox holds the call and asks the user:', ...quoted(questions.join('\n')))
  print('   The user says no. Nothing was sent: the secret did not leave.', '')
}

export function define(command: Command): void {
  command.action(async () => {
    const home = mkdtempSync(join(tmpdir(), 'glovebox-demo-'))
    try {
      writeFileSync(join(home, 'config.json'), JSON.stringify(CONFIG))
      tellUnguarded(await play(home, 'unguarded', []))
      const gateway = [...GLOVEBOX, 'mcp', '--name', 'mail', '--']
      tellGuarded(await play(home, 'guarded', gateway))
      if (process.platform === 'linux' || process.platform === 'darwin') await tellToken(home)
      else print('The part on tokens needs the file sandbox, which runs on Linux and macOS.', '')
      print('Every run used real MCP. Detection was off: the gate does not depend on spotting the attack.')
    } finally {
      const server = await runningServer(home)
      if (server) await stopServer(home, server)
      rmSync(home, { recursive: true, force: true })
    }
  })
}
