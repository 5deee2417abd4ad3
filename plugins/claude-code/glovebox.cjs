// Claude Code copies an installed plugin out of its package, so the program is beside this folder or on the PATH.
const { existsSync } = require('node:fs')
const { delimiter, isAbsolute, join, sep } = require('node:path')

// Never a project's own copy, which the agent can change.
const project = `${process.env.CLAUDE_PROJECT_DIR ?? process.cwd()}${sep}`
const installed = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => isAbsolute(folder) && !folder.includes(`${sep}node_modules${sep}`))
  .filter((folder) => !folder.startsWith(project) || project === `${process.env.HOME}${sep}`)
  .map((folder) => join(folder, 'glovebox'))

const program = [join(__dirname, '../../dist/glovebox.cjs'), ...installed].find((file) => existsSync(file))
if (program) {
  require(program)
} else {
  process.stderr.write('The Glovebox plugin needs the glovebox package, which is not installed.\n')
  process.exitCode = 2
}
