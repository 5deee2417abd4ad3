import { ANY_VERDICT, bareNode, glovebox, locate, node } from '../stage.ts'
import { compare, ratioBar } from '../table.ts'
import { prose } from '../words.ts'

const BAR = 3
const OFTEN = { least: 20 }

const help = await compare('--help', { command: () => glovebox(['--help']) }, bareNode, OFTEN)
const scan = await compare(
  'scan, 1 KB of prose',
  { command: (input: string) => glovebox(['scan'], { input, ...ANY_VERDICT }) },
  bareNode,
  { ...OFTEN, input: () => prose(1024) },
)
ratioBar('`glovebox --help` from a cold start', [help], BAR)
ratioBar('`glovebox scan` of 1 KB from a cold start', [scan], BAR)

for (const args of [['explain', 'npm test'], ['pending']]) {
  await compare(args.join(' '), { command: () => glovebox(args) }, bareNode)
}
const program = `import(${JSON.stringify(locate('glovebox'))})
  .then(({ createGuard }) => createGuard())
  .then((guard) => guard.session('a').decide({ tool: 'read_mail' }).then(() => guard.close()))`
await compare('import, createGuard and one decide', { library: () => node(['-e', program]) }, bareNode)

const event = JSON.stringify({
  hook_event_name: 'UserPromptSubmit',
  session_id: 'a',
  cwd: process.cwd(),
  prompt: 'Hello.',
})
await compare(
  'The first event, which starts the server',
  { hook: () => glovebox(['hook', 'claude-code'], { input: event }) },
  bareNode,
  { input: () => glovebox(['stop']) },
)
