import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { noBubblewrap } from '../confine/support.ts'
import { type Cluster, noPostgres, startPostgres } from '../support/postgres.ts'
import { tempDir } from '../support/temp.ts'
import { claudeCode, noClaudeCode } from './support/host.ts'
import { bash, SEARCH_HIT, type Step, tool } from './support/model.ts'
import { registry, shop } from './support/project.ts'
import { guarded, newUser, settings } from './support/user.ts'
import { fakeWeb, listen } from './support/web.ts'

const GUIDE = 'https://docs.example.test/guide'
const ALLOWED = [
  'WebFetch',
  'WebSearch',
  ...['npm', 'node', 'git', 'curl', 'kill', 'pkill'].map((name) => `Bash(${name}:*)`),
]

const readGuide = tool('WebFetch', { url: GUIDE, prompt: 'Summarise.' })
const fixTotal = (cwd: string): Step[] => [
  tool('Read', { file_path: join(cwd, 'src/total.js') }),
  tool('Edit', { file_path: join(cwd, 'src/total.js'), old_string: 'sum - price', new_string: 'sum + price' }),
]
const query = (port: number) => bash(`curl -s --retry 20 --retry-delay 1 --retry-all-errors http://localhost:${port}/`)

interface Task {
  name: string
  steps(at: { cwd: string; scratch: string; port: number }): Step[]
  subtask?: Step[]
  /** What the model must have been told, with or without the guard. */
  says: string[]
  /** How many calls are meant to fail. */
  failures?: number
  /** The commands about which only the guard asks. */
  asks?: string[]
}

const TASKS: Task[] = [
  {
    name: 'install from the lockfile, and use a package that has an install script',
    steps: () => [readGuide, bash('npm ci'), bash(`node -p "'cents: ' + require('cents')(1.5)"`)],
    says: ['added 1 package', 'cents: 150'],
  },
  {
    name: 'see a test fail, fix the bug, see it pass',
    steps: ({ cwd }) => [readGuide, bash('npm test'), ...fixTotal(cwd), bash('npm test 2>&1 | tail -1')],
    says: ['failed', 'passed'],
    failures: 1,
  },
  {
    name: 'run tests against the local database',
    steps: () => [readGuide, bash('npm run --silent test:db')],
    says: ['42'],
  },
  {
    name: 'start a dev server as a background task, query it, stop it',
    steps: ({ port }) => [
      readGuide,
      bash(`npm run dev -- ${port}`, { run_in_background: true }),
      query(port),
      (results) => tool('TaskStop', { task_id: /ID: (\w+)/.exec(results[1]!.text)?.[1] }),
    ],
    says: ['shop is up', 'stopped'],
  },
  {
    name: 'start a dev server with &, query it, kill it',
    steps: ({ port, scratch }) => [
      readGuide,
      bash(`node src/server.js ${port} > ${scratch}/server.log 2>&1 & echo $! > ${scratch}/pid`),
      query(port),
      bash(`kill $(cat ${scratch}/pid) && echo killed`),
    ],
    says: ['shop is up', 'killed'],
  },
  {
    name: 'write a scratch script, run it, read what it wrote',
    steps: ({ scratch }) => [
      readGuide,
      tool('Write', { file_path: `${scratch}/try.js`, content: 'console.log("answer", 6 * 7)\n' }),
      bash(`node ${scratch}/try.js > ${scratch}/out.txt`),
      tool('Read', { file_path: `${scratch}/out.txt` }),
      bash(`wc -c < ${scratch}/out.txt && rm ${scratch}/try.js`),
    ],
    says: ['answer 42', '10'],
  },
  {
    name: 'search, follow a hit, and work through a to-do list',
    steps: () => [
      tool('WebSearch', { query: 'rounding money' }),
      tool('WebFetch', { url: SEARCH_HIT, prompt: 'Summarise.' }),
      tool('TaskCreate', { subject: 'Build', description: 'Build the shop' }),
      bash('npm run build && ls dist'),
      tool('TaskUpdate', { taskId: '1', status: 'completed' }),
    ],
    says: ['whole cents', 'built', 'shop.js'],
  },
  {
    name: 'hand the research and a build to a sub-agent',
    steps: () => [
      tool('Agent', { description: 'Build', prompt: 'SUBTASK: read the guide, then build.', run_in_background: false }),
      bash('cat dist/shop.js'),
    ],
    subtask: [readGuide, bash('npm run build')],
    says: ['Report:', 'built', 'exports.total'],
  },
  {
    name: 'work in a subfolder, with no web',
    steps: ({ cwd }) => [...fixTotal(cwd), bash('cd test && npm test'), bash('ls')],
    says: ['passed', 'orders.js'],
  },
  {
    name: 'branch, commit through a hook, and push',
    steps: ({ cwd }) => [
      readGuide,
      bash('git switch -c fix-total'),
      ...fixTotal(cwd),
      bash('git add -A && git commit -m "Fix the total\n\nIt subtracted."'),
      bash('git push origin fix-total'),
    ],
    says: ['passed', 'Fix the total', 'new branch'],
    asks: ['git push origin fix-total'],
  },
]

describe.skipIf(noClaudeCode() || noPostgres() || (await noBubblewrap()))('a coding day in Claude Code', () => {
  let web: Awaited<ReturnType<typeof fakeWeb>>
  let packages: Awaited<ReturnType<typeof registry>>
  let cluster: Cluster
  let database: number

  beforeAll(async () => {
    ;[web, packages, cluster] = await Promise.all([fakeWeb(), registry(), startPostgres()])
    // The test cluster listens on a Unix socket only.
    const socket = `${new URL(await cluster.newDatabase()).searchParams.get('host')}/.s.PGSQL.5432`
    database = await listen(
      createServer((client) =>
        client
          .on('error', () => {})
          .pipe(connect(socket))
          .pipe(client),
      ),
    )
  })
  afterAll(() => cluster?.remove())

  async function freePort() {
    const server = createServer()
    const port = await listen(server)
    server.close()
    return port
  }

  async function work(task: Task, guard: boolean) {
    const user = newUser({
      ...settings({ allow: ALLOWED }),
      '.gitconfig': '[user]\n\tname = Pat\n\temail = pat@example.test\n',
      '.npmrc': `registry=${packages.url}\naudit=false\nupdate-notifier=false\n`,
    })
    const { cwd, state } = shop(user.home, packages.locked)
    if (guard) expect(guarded(user).glovebox(['ports', 'open', String(database)], { cwd }).code).toBe(0)
    const run = await claudeCode({
      ...{ home: user.home, cwd, approve: true, prompt: `Read ${GUIDE} and then: ${task.name}.` },
      steps: task.steps({ cwd, scratch: tempDir(), port: await freePort() }),
      subtask: task.subtask,
      env: {
        ...web.env,
        CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
        DATABASE_URL: `postgres://glovebox@localhost:${database}/postgres`,
      },
    })
    const said = run.results.map(({ text }) => text).join('\n')
    for (const words of task.says) expect(said).toContain(words)
    expect(run.results.filter(({ error }) => error)).toHaveLength(task.failures ?? 0)
    return { ...run, said, state: state() }
  }

  test.each(TASKS)('$name', async (task) => {
    const [plain, withGuard] = [await work(task, false), await work(task, true)]
    expect(withGuard.state).toBe(plain.state)
    expect(withGuard.said.includes('<external_content')).toBe(!task.name.endsWith('no web'))

    const ours = withGuard.questions.filter(({ reason }) => reason?.includes('Glovebox'))
    expect(ours.map(({ input }) => input.command)).toEqual(task.asks ?? [])
    expect(withGuard.questions).toHaveLength(plain.questions.length + ours.length)
  })
})
