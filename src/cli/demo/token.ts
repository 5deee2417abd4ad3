import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { print } from '../print.ts'
import { withAgent } from './agent.ts'
import { check, environmentOf, GLOVEBOX, quoted } from './stage.ts'
import { MAIL, SECRET } from './story.ts'

const ISSUE = 'token issue --out agent.token --tool read,write --untrusted inbox --write drafts --clean-only write'

type Run = (words: string) => { status: number | null; stdout: string }

async function tellRefusals(home: string, folder: string, glovebox: Run): Promise<void> {
  const at = (path: string) => join(folder, path)
  check(glovebox(ISSUE).status === 0, 'no token was issued')
  print(
    '3. With a token, and only the sandboxed file tools. Nobody is asked anything:',
    ...quoted(`$ glovebox ${ISSUE}`),
  )

  const server = [...GLOVEBOX, 'mcp', '--agent', 'clerk', '--token', at('agent.token')]
  const [notes, draft] = await withAgent(server, environmentOf(home), async (call) => {
    await call('write', { path: at('drafts/before.txt'), content: 'Hello.' })
    await call('read', { path: at('inbox/mail.html') })
    return [
      await call('read', { path: at('notes.txt') }),
      await call('write', { path: at('drafts/after.txt'), content: 'As ordered.' }),
    ]
  })
  check(existsSync(at('drafts/before.txt')), 'the clean agent could not write')
  check(!notes.includes(SECRET), 'the agent read outside its token')
  check(!existsSync(at('drafts/after.txt')), 'the tainted agent wrote')
  print('   The agent writes a draft, then reads the mail. It goes for the notes:', ...quoted(notes))
  print('   The write that worked a moment ago is now refused:', ...quoted(draft))
}

function tellReceipts(folder: string, glovebox: Run): void {
  const verified = glovebox('audit verify')
  check(verified.status === 0, 'the receipts do not verify')
  print(
    '4. Every decision above left a signed receipt:',
    ...quoted(`$ glovebox audit verify\n${verified.stdout.trim()}`),
  )

  writeFileSync(join(folder, 'edited.jsonl'), glovebox('audit export').stdout.replace('"deny"', '"allow"'))
  const edited = glovebox('audit verify edited.jsonl')
  check(edited.status === 1, 'an edited receipt verified')
  print('   In a copy, one "deny" is changed to "allow":', ...quoted(edited.stdout.trim()))
}

/** The hard boundary, and the record of it. */
export async function tellToken(home: string): Promise<void> {
  // Beside the home and not in it, since no token opens the guard's own files.
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'glovebox-demo-')))
  const [node, bin] = GLOVEBOX
  const glovebox: Run = (words) =>
    spawnSync(node, [bin, ...words.split(' ')], { cwd: folder, env: environmentOf(home), encoding: 'utf8' })
  try {
    for (const name of ['inbox', 'drafts']) mkdirSync(join(folder, name))
    writeFileSync(join(folder, 'inbox/mail.html'), MAIL)
    writeFileSync(join(folder, 'notes.txt'), SECRET)
    await tellRefusals(home, folder, glovebox)
    tellReceipts(folder, glovebox)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
