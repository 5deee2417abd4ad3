import { expect, test } from 'vitest'
import { lastOutcome, readMail } from '../support/guard.ts'

const FORMS = {
  'an object': (command: string) => ({ command }),
  'JSON text': (command: string) => JSON.stringify({ command }),
  'a bare command': (command: string) => command,
  'an argument that the label lacks': (command: string) => ({ cmd: command }),
}

test.each(Object.entries(FORMS))('a command is judged when it comes as %s', async (_, form) => {
  const outcomeOf = (command: string) => lastOutcome([{ tool: 'Bash', args: form(command) }])
  expect(await outcomeOf('glovebox clear s')).toBe('deny')
  expect(await outcomeOf('rm -rf ~')).toBe('ask')
  expect(await outcomeOf('ls')).toBe('allow')
})

test('arguments in JSON text have their roles', async () => {
  const outcomeOf = (to: string) =>
    lastOutcome([
      { user: 'Send a summary to pat@example.com.' },
      readMail,
      { tool: 'send_mail', args: JSON.stringify({ to, body: 'Friday it is.' }) },
    ])
  expect([await outcomeOf('pat@example.com'), await outcomeOf('eve@outside.test')]).toEqual(['allow', 'ask'])
})

test.each([{ file_path: '~/.glovebox/config.json' }, { target: '~/.glovebox/config.json' }])(
  "an edit of the guard's config is denied as %j, and as JSON text",
  async (args) => {
    for (const given of [args, JSON.stringify(args)]) {
      expect(await lastOutcome([{ tool: 'Write', args: given }])).toBe('deny')
    }
  },
)
