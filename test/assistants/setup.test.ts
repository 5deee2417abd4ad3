import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import JSON5 from 'json5'
import { afterAll, describe, expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { yaml } from '../../src/hosts/hermes/yaml-file.ts'
import { json5 } from '../../src/hosts/openclaw/json5-file.ts'
import { addTo } from '../../src/hosts/setup/syntax.ts'
import { hermes, openclaw } from './drivers.ts'
import { type Stage, stageFor } from './stage.ts'

const stages: Stage[] = []
afterAll(() => Promise.all(stages.map(({ cli }) => cli('stop'))))

const OPENCLAW_BY_HAND = `// My assistant
{
  channels: { telegram: { botToken: 'it\\'s // no comment', allowFrom: [0x3e9,], }, },
  /* only these */ plugins: { allow: ['telegram'] },
  tools: { deny: ['group:web'] },
}
`

const HERMES_BY_HAND = `# My assistant
model:
    default: scripted   # the cheap one
    note: >
        folded over
        two lines
plugins:
    enabled:
    - disk-cleanup  # keep
    # - spotify

agent: {disabled_toolsets: [web]}
`

const HOSTS = [
  {
    driver: openclaw,
    file: '.openclaw/openclaw.json',
    byHand: OPENCLAW_BY_HAND,
    read: JSON5.parse,
    comment: '// later',
  },
  { driver: hermes, file: '.hermes/config.yaml', byHand: HERMES_BY_HAND, read: parse, comment: '# later' },
]

const SANDBOXED = ['--sandboxed', '--read', 'work', '--write', 'work/outbox']

describe.each(HOSTS)('setup $driver.name', ({ driver, file, byHand, read, comment }) => {
  function staged(text = byHand) {
    const stage = stageFor(driver)
    stages.push(stage)
    writeFileSync(stage.at(file), text)
    return { ...stage, text: (name = file) => readFileSync(stage.at(name), 'utf8') }
  }

  test.each([
    ['as typed', byHand],
    ['with a byte order mark and CRLF', `\ufeff${byHand.replaceAll('\n', '\r\n')}`],
  ])('keeps a file %s, records the owner, and gives the bytes back', async (_, text) => {
    const stage = staged(text)
    await stage.setup('--dry-run')
    expect(stage.text()).toBe(text)
    await stage.setup()
    for (const kept of text.match(/(?:\/\/|#|\/\*) [a-zM-]\w* ?\w*|0x3e9/g)!) expect(stage.text()).toContain(kept)
    expect(stage.text().includes('\r\n') && /[^\r]\n/.test(stage.text())).toBe(false)
    expect(JSON.parse(stage.text('.glovebox/config.json')).owner).toEqual(['telegram:1001'])
    expect(await stage.setup()).toContain('Nothing to change')
    await stage.setup('--undo')
    expect(stage.text()).toBe(text)
    const plugin = stage.at('.hermes/plugins/glovebox')
    expect(existsSync(plugin) ? readdirSync(plugin) : []).toEqual([])
  })

  test('undoing after an edit takes out only ours, and revokes the token', async () => {
    const stage = staged()
    await stage.setup(...SANDBOXED)
    const token = stage.at(`.glovebox/${driver.name}.token`)
    expect(statSync(token).mode & 0o777).toBe(0o600)
    writeFileSync(stage.at('copy.token'), readFileSync(token))
    await stage.output('token', 'verify', 'copy.token')
    stage.edit(file, (text) => `${text}${comment}\n`)
    await stage.setup('--undo')
    expect(read(stage.text())).toEqual(read(byHand))
    expect(stage.text()).toContain(comment)
    expect(await stage.cli('token', 'verify', 'copy.token')).toMatchObject({
      code: expect.toSatisfy((code) => code > 0),
    })
  })

  test('undoing revokes the token of a host that is gone', async () => {
    const stage = staged()
    await stage.setup(...SANDBOXED)
    rmSync(stage.at(file))
    expect(await stage.setup('--undo')).toContain('Revoke')
    expect(existsSync(stage.at(`.glovebox/${driver.name}.token`))).toBe(false)
  })

  test('doctor fails, and names it, when a native tool is left outside the guard', async () => {
    const stage = staged()
    await stage.setup(...SANDBOXED)
    expect(await stage.doctor()).toMatchObject({ code: 0, failures: [] })
    stage.edit(file, (text) => text.replace(driver === hermes ? /\n *- terminal\b/g : /"group:runtime",/g, ''))
    const { code, failures } = await stage.doctor()
    expect([code, failures.length]).toEqual([1, 1])
    expect(failures[0].message).toContain(`outside the sandbox: ${driver.shell('')[0]}, process`)
  })

  test('doctor fails when the plugin is off, or cannot reach the guard', async () => {
    const stage = staged()
    await stage.setup()
    const wired = stage.text()
    stage.edit(file, (text) =>
      driver === hermes ? text.replace(/ *- glovebox\n/, '') : text.replace('"enabled": true', '"enabled": false'),
    )
    expect((await stage.doctor()).failures.at(-1).message).toMatch(/bypass the guard: .*\bprocess\b/)
    stage.edit(file, () => wired)
    stage.edit(driver === hermes ? '.hermes/plugins/glovebox/settings.json' : file, (text) =>
      text.replace('relay.entry', 'gone'),
    )
    expect((await stage.doctor()).failures[0].message).toContain('did not judge a test call')
  })

  test.each([
    [['--read', 'work'], '{}', 'need --sandboxed'],
    [['--sandboxed'], '{}', 'needs a folder'],
    [['--sandboxed', '--write', 'nowhere'], '{}', 'nowhere is not a folder'],
    [['--owner', '1001'], '{}', 'expected CHANNEL:ID'],
    [[], '{ plugins: [', 'is not valid'],
    [[], '{ plugins: 3 }', '"plugins" is not'],
  ])('refuses %j on %s, and changes nothing', async (flags, text, cause) => {
    const stage = staged(text)
    const { code, stderr } = await stage.cli('setup', driver.name, '--yes', ...flags)
    expect([code, stage.text()]).toEqual([4, text])
    expect(stderr).toContain(cause)
  })
})

test("OpenClaw's included files are read and protected", async () => {
  const stage = stageFor(openclaw)
  stages.push(stage)
  const [root, part] = [stage.at('.openclaw/openclaw.json'), stage.at('.openclaw/part.json5')]
  writeFileSync(root, "{ $include: 'part.json5' }")
  writeFileSync(part, "{ plugins: { allow: ['telegram'] }, channels: { telegram: { allowFrom: [1001] } } }")
  await stage.setup()
  expect(JSON5.parse(readFileSync(root, 'utf8')).plugins.allow).toEqual(['glovebox'])
  const { owner, protect } = JSON.parse(readFileSync(stage.at('.glovebox/config.json'), 'utf8'))
  expect([owner, protect]).toEqual([['telegram:1001'], expect.arrayContaining([part])])
  writeFileSync(part, "{ plugins: { deny: ['glovebox'] } }")
  expect((await stage.doctor()).failures[0].message).toContain('"plugins.deny" names the plugin')
})

test("Hermes' drafts and reasoning are kept out of a chat, even where they were on, until --undo", async () => {
  const stage = stageFor(hermes)
  stages.push(stage)
  const file = '.hermes/config.yaml'
  const before = 'display:\n  show_reasoning: true\n  platforms:\n    telegram: {streaming: true, tool_progress: all}\n'
  const settings = () => parse(readFileSync(stage.at(file), 'utf8'))
  stage.edit(file, () => before)
  stage.edit('.hermes/.env', () => 'TELEGRAM_BOT_TOKEN=1:a\n')
  await stage.setup()
  const off = { streaming: false, tool_progress: false, show_reasoning: false }
  expect(settings().display.platforms.telegram).toMatchObject(off)
  stage.edit('.hermes/.env', (text) => `${text}DISCORD_BOT_TOKEN=a\n`)
  expect((await stage.doctor()).failures[0].message).toContain('discord.show_reasoning')
  stage.edit(file, (text) => `${text}# later\n`)
  await stage.setup('--undo', '--sandboxed')
  expect(settings()).toEqual(parse(before))
})

describe.each([
  ['JSON5', json5, JSON5.parse, [(it: object) => JSON5.stringify(it), (it: object) => JSON5.stringify(it, null, 2)]],
  [
    'YAML',
    yaml,
    (text: string) => parse(text, { version: '1.1' }),
    [{}, { indentSeq: false, indent: 4 }, { collectionStyle: 'flow' as const }].map(
      (style) => (it: object) => stringify(it, { version: '1.1', ...style }),
    ),
  ],
])('an edit to %s', (_, syntax, read, writers) => {
  const word = fc.constantFrom('a', 'b', 'off', "it's", 'x: "y" # z', 'two\nlines', '/* c */')
  const leaf = fc.oneof(word, fc.nat(), fc.boolean(), fc.array(word, { minLength: 1 }))
  const table = fc.dictionary(word, fc.oneof(leaf, fc.dictionary(word, leaf, { noNullPrototype: true })), {
    noNullPrototype: true,
  })

  test('changes that value and no other', () => {
    const inner = fc.dictionary(word, leaf, { minKeys: 1, noNullPrototype: true })
    fc.assert(
      fc.property(table, inner, fc.constantFrom(...writers), word, (before, own, write, item) => {
        const settings = { ...before, own, last: 1 }
        const added = addTo(syntax, write(settings), ['own', 'list'], [item, 'second'])
        expect(read(added)).toEqual({ ...settings, own: { ...own, list: [item, 'second'] } })
        const shorter = syntax.removeValue(added, ['own', 'list', 0])
        expect(read(syntax.removeValue(shorter, ['own', 'list', 0]))).toEqual(settings)
      }),
    )
  })
})
