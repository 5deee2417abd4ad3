import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { packageFile } from '../../src/install.ts'
import { newHome } from '../server/support.ts'
import { callSandboxed, connectGuard, Program, runProgram } from '../support/built.ts'
import { tempDir } from '../support/temp.ts'

test("the package's entries run a tool behind the home's server, and a program on its own", async () => {
  const [home, cwd] = [newHome(), tempDir({ 'note.txt': 'hello' })]
  const guard = await connectGuard({ home })
  onTestFinished(() => guard.close())
  const read = (path: string) =>
    callSandboxed(guard.session('s', { workspace: cwd }), { tool: 'read', args: { path } }, { home, cwd })
  expect(await read('note.txt')).toMatchObject({ text: 'hello', isError: false })
  expect(await read(`${home}/receipts.key`)).toMatchObject({ decision: { outcome: 'deny' }, isError: true })

  const { stdout } = await runProgram(await Program.load(packageFile('dist/echo.wasm')), { input: 'hé' })
  expect(Buffer.from(stdout).toString()).toBe('hé')
})

const echo = new Program('echo', new Uint8Array(readFileSync(packageFile('dist/echo.wasm'))))
const unasked: any = { decide: () => expect.unreachable() }

test('a module may come as plain bytes', async () => {
  expect(await runProgram(echo, { input: Uint8Array.of(0, 255) })).toMatchObject({ stdout: Uint8Array.of(0, 255) })
})

test.each<[string, () => Promise<unknown>]>([
  ['program', () => runProgram('echo.wasm' as any)],
  ['options.args[0]', () => runProgram(echo, { args: [1 as any] })],
  ['options.input', () => runProgram(echo, { input: {} as any })],
  ['options.limits.outputBytes', () => runProgram(echo, { limits: { outputBytes: '1kb' as any } })],
  ['options.limits.writeBytes', () => runProgram(echo, { limits: { writeBytes: Number.NaN } })],
  ['session', () => callSandboxed(undefined as any, { tool: 'echo' })],
  ['options.folders[0]', () => callSandboxed(unasked, { tool: 'list' }, { folders: ['/srv' as any] })],
  [
    'options.folders[0].path',
    () => callSandboxed(unasked, { tool: 'list' }, { folders: [{ path: 'docs', writable: false }] }),
  ],
  [
    'options.folders[0].writable',
    () => callSandboxed(unasked, { tool: 'list' }, { folders: [{ path: '/srv', writable: 'false' as any }] }),
  ],
])('a wrong %s is named', (name, use) =>
  expect(use()).rejects.toMatchObject({ code: 'ERR_USAGE', message: expect.stringContaining(`${name} must be`) }),
)
