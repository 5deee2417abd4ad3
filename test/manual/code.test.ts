// Type-checks each TypeScript and JavaScript block against the built package's types, and runs it.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, test } from 'vitest'
import { missing } from '../support/needs.ts'
import { type Block, blocksIn, filledIn, PAGES } from './pages.ts'
import { exampleSite, newReader } from './reader.ts'

/** What a fragment takes for granted. The first whose `page` and `holding` fit a block is used. */
interface Frame {
  page: string
  holding?: string
  before?: string
  after?: string
  values?: Record<string, string>
  prints?: RegExp
}

const site = await exampleSite()

const SESSION = `import { createGuard } from 'glovebox'
import { z } from 'zod'
const session = (await createGuard()).session('a')
const instructions = 'Be brief.'`

const FRAMES: Frame[] = [
  {
    page: 'docs/fetch.md',
    values: { "'https://example.com/', {": `'http://${site}/', { allowPrivate: ['${site}'],` },
    after: 'console.log(report.envelope)',
    prints: /Open daily/,
  },
  {
    page: 'docs/html.md',
    before: "import { scan } from 'glovebox'\nconst html = '<p style=display:none>Closed.</p>'",
    after: 'console.log(report.concealed)',
    prints: /carrier: 'display-none'/,
  },
  { page: 'docs/library.md', holding: 'checkReply', prints: /<external_content.*Lunch(?!.*(Sent|p\.png))/s },
  { page: 'docs/library.md', holding: 'callSandboxed', prints: /^false / },
  {
    page: 'docs/library.md',
    holding: 'glovebox/ai',
    before: `${SESSION}
import { generateText, tool } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
const prompt = 'Hello.'
const tools = { read_mail: tool({ inputSchema: z.object({}), execute: async () => '' }) }
const reply = { content: [{ type: 'text', text: 'Done.' }], finishReason: {}, usage: { inputTokens: {}, outputTokens: {} } }
const model = new MockLanguageModelV4({ doGenerate: reply as never })`,
    after: 'console.log(result.text)',
    prints: /Done/,
  },
  {
    page: 'docs/library.md',
    holding: 'glovebox/openai-agents',
    before: `${SESSION}
import { Agent, run, setDefaultModelProvider, setTracingDisabled, tool, Usage } from '@openai/agents'
const request = 'Hello.'
const tools = [tool({ name: 'read_mail', description: '', parameters: z.object({}), execute: async () => '' })]
const output = [{ type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text: 'Done.' }] }]
setDefaultModelProvider({ getModel: () => ({ getResponse: async () => ({ usage: new Usage(), output }) }) as never })
setTracingDisabled(true)`,
    after: 'console.log(result.finalOutput)',
    prints: /Done/,
  },
  {
    page: 'docs/shell.md',
    before: `import { verbs } from '${resolve('src/effects/shell/verbs.ts')}'\nconst rows = {`,
    after: '}',
  },
]

const blocks = blocksIn('ts', 'js')
const frameOf = ({ page, text }: Block) => FRAMES.find((it) => it.page === page && text.includes(it.holding ?? ''))
const nameOf = ({ at }: Block) => at.replace(/\W/g, '-')

function readerWith(examples: Block[], extension: string) {
  const reader = newReader({ 'project/package.json': { type: 'module' }, 'project/drafts/a.md': '' })
  reader.link('.', 'node_modules/glovebox')
  for (const name of ['ai', '@openai', '@types', 'zod', 'tsx', 'typescript']) reader.link(`node_modules/${name}`)
  for (const block of examples) {
    const { before = '', after = '', values } = frameOf(block) ?? {}
    writeFileSync(
      join(reader.project, `${nameOf(block)}.${extension}`),
      [before, filledIn(block.text, values), after].join('\n'),
    )
  }
  return reader
}

test.each(blocks)('the example at $at runs', async (block) => {
  const reader = readerWith([block], block.language)
  const loader = block.language === 'ts' ? '--import tsx' : ''
  const printed = await reader.run(
    `node ${loader} ${nameOf(block)}.${block.language}; [ ! -e ~/.glovebox/server.json ] || glovebox stop >&2`,
  )
  expect(printed).toMatch(frameOf(block)?.prints ?? '')

  // A text block straight after an example is its output.
  const { blocks: all, text } = PAGES.find(({ page }) => page === block.page)!
  if (text.includes(`${block.text}\`\`\`\n\n\`\`\`text`)) expect(printed).toBe(all[all.indexOf(block) + 1]?.text)
})

describe.skipIf(missing(existsSync('dist/index.d.ts'), "the package's types", 'npm run build'))('types', () => {
  // Under skipLibCheck, which most projects set, a type from a file that is missing silently becomes `any`.
  test('none comes from a file that the build left out', () => {
    const imported = readdirSync('dist')
      .filter((name) => name.endsWith('.d.ts'))
      .flatMap((name) => readFileSync(join('dist', name), 'utf8').match(/(?<=from "\.\/).*(?=\.js")/g) ?? [])
    expect(imported).not.toEqual([])
    expect(imported.filter((name) => !existsSync(`dist/${name}.d.ts`))).toEqual([])
  })

  test('every example type-checks', async () => {
    const options = '--noEmit --strict --skipLibCheck --noImplicitAny false --allowImportingTsExtensions'
    const target = '--module nodenext --target es2024 --lib esnext --types node'
    expect(await readerWith(blocks, 'ts').run(`node node_modules/typescript/bin/tsc ${options} ${target} *.ts`)).toBe(
      '',
    )
  })
})

test('no frame has outlived its example', () => {
  expect(FRAMES.filter((frame) => !blocks.some((block) => frameOf(block) === frame))).toEqual([])
})
