import { describe, expect, onTestFinished, test, vi } from 'vitest'
import * as hermes from '../../src/hosts/hermes/settings.ts'
import { yaml } from '../../src/hosts/hermes/yaml-file.ts'
import { withIncludes } from '../../src/hosts/openclaw/includes.ts'
import * as openclaw from '../../src/hosts/openclaw/settings.ts'
import { tempDir } from '../support/temp.ts'

const surroundings = (userHome: string, env = {}) => ({ home: userHome, homeIsSet: false, userHome, cwd: '/', env })

const SNOWFLAKE = '123456789012345678'

describe('OpenClaw', () => {
  test.each<[object, string[], string[]]>([
    [{ telegram: { allowFrom: ['tg:1001'] } }, [], ['telegram:1001']],
    [{ telegram: { allowFrom: [1001, 'telegram:1001'] } }, [], ['telegram:1001']],
    [{ telegram: { accounts: { main: { allowFrom: [1001] } } } }, [], ['telegram:1001']],
    [{ telegram: { allowFrom: [1001], accounts: { other: { allowFrom: [2002] } } } }, [], []],
    [{ discord: { dm: { allowFrom: [`<@${SNOWFLAKE}>`] } } }, [], [`discord:${SNOWFLAKE}`]],
    [{ telegram: { allowFrom: ['@pat'] }, matrix: { allowFrom: ['accessGroup:staff'] } }, [], []],
    [{ matrix: { allowFrom: [`$\{OWNER}`] }, irc: { allowFrom: ['pat'] } }, [], []],
    [{ whatsapp: {}, signal: {}, telegram: {} }, ['+15550100123'], ['whatsapp:+15550100123', 'signal:+15550100123']],
    [{ discord: {}, telegram: {} }, [`user:${SNOWFLAKE}`, 'tg:1001'], [`discord:${SNOWFLAKE}`, 'telegram:1001']],
  ])('with the channels %j and the owners %j', (channels, ownerAllowFrom, owners) => {
    const home = tempDir({ '.openclaw/openclaw.json': { channels, commands: { ownerAllowFrom } } })
    expect(openclaw.ownersOf(openclaw.settingsOf(surroundings(home)).at)).toEqual(owners)
  })

  test('included files are merged as it merges them', () => {
    const folder = tempDir({
      a: "{ $include: ['sub/b', 'c'], list: [3], word: 'a' }",
      'sub/b': "{ list: [1], word: 'b', inner: { $include: 'd' } }",
      'sub/d': '{ deep: true }',
      c: '{ list: [2] }',
      loop: "{ $include: 'loop' }",
    })
    expect(withIncludes(`${folder}/a`).value).toEqual({ list: [1, 2, 3], word: 'a', inner: { deep: true } })
    expect(() => withIncludes(`${folder}/loop`)).toThrow('includes itself')
  })
})

describe('Hermes', () => {
  test('on Windows its home is in the local application data', () => {
    const home = tempDir({ 'moved/hermes/active_profile': 'work' })
    const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
    onTestFinished(() => platform.mockRestore())
    expect(hermes.hermesHome(surroundings(home))).toBe(`${home}/AppData/Local/hermes`)
    const moved = surroundings(home, { LOCALAPPDATA: `${home}/moved` })
    expect(hermes.hermesHome(moved)).toBe(`${home}/moved/hermes/profiles/work`)
  })

  test.each<[string, string, string[], string[]]>([
    ['TELEGRAM_BOT_TOKEN=1:a\nGATEWAY_ALLOWED_USERS=1001', '', ['telegram'], []],
    ['SLACK_BOT_TOKEN=\nWHATSAPP_ENABLED=false', 'platforms: {matrix: {}, webhook: {}}', ['matrix'], []],
    ['\ufeffexport WHATSAPP_ALLOWED_USERS="+15550100123"\r\n', '', ['whatsapp'], ['whatsapp:15550100123']],
    [
      'WHATSAPP_ALLOWED_USERS=15550100123,15550100124\nWHATSAPP_HOME_CHANNEL=15550100124@s.whatsapp.net',
      '',
      ['whatsapp'],
      ['whatsapp:15550100124'],
    ],
    [
      'GOOGLE_CHAT_ALLOWED_USERS=pat@example.com\nQQ_ALLOWED_USERS=A1',
      '',
      ['google_chat', 'qqbot'],
      ['google_chat:pat@example.com', 'qqbot:A1'],
    ],
    ['DISCORD_ALLOWED_USERS=pat\nSMS_ALLOWED_USERS=+15550100123', '', ['discord', 'sms'], []],
    ['TELEGRAM_ALLOWED_USERS=*,1001\nTELEGRAM_GROUP_ALLOWED_USERS=2002', '', ['telegram'], []],
  ])('with %j', (variables, config, channels, owners) => {
    const home = tempDir({ '.env': variables })
    expect(hermes.channelsOf(home, (...path) => yaml.valueAt(config, path)).sort()).toEqual(channels)
    expect(hermes.ownersOf(home).sort()).toEqual(owners)
  })

  test('doctor finds the profiles under HERMES_HOME', () => {
    const root = tempDir({ 'config.yaml': '', 'profiles/work/config.yaml': '' })
    expect(hermes.everyHome(surroundings(tempDir(), { HERMES_HOME: root }))).toEqual([root, `${root}/profiles/work`])
  })
})
