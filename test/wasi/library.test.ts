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

  const { stdout } = await runProgram(await Program.load(packageFile('dist/echo.wasm')), { input: Buffer.from('hi') })
  expect(Buffer.from(stdout).toString()).toBe('hi')
})
