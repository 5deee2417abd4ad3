import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { tempDir } from '../../support/temp.ts'
import { cleanEnvironment } from './host.ts'
import { listen } from './web.ts'

/** A registry on loopback with one package, whose install script has to run for it to work. */
export async function registry() {
  const folder = tempDir({
    'package/package.json': { name: 'cents', version: '1.0.0', scripts: { postinstall: 'node build.js' } },
    'package/build.js': `require('fs').writeFileSync('index.js', 'module.exports = (n) => Math.round(n * 100)')`,
  })
  execFileSync('tar', ['czf', 'cents.tgz', 'package'], { cwd: folder })
  const tarball = readFileSync(join(folder, 'cents.tgz'))
  const url = `http://127.0.0.1:${await listen(createServer((_, response) => response.end(tarball)))}`
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
  return {
    url,
    locked: { version: '1.0.0', resolved: `${url}/cents/-/cents-1.0.0.tgz`, integrity, hasInstallScript: true },
  }
}

const MANIFEST = { name: 'shop', version: '1.0.0', dependencies: { cents: '1.0.0' } }

const SCRIPTS = {
  test: 'node test/total.js',
  'test:db': 'node test/orders.js',
  build: 'node scripts/build.js',
  dev: 'node src/server.js',
}

const SOURCES = {
  'CLAUDE.md': 'Run the tests before you commit.\n',
  '.gitignore': 'node_modules\n',
  'src/total.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum - price, 0)\n',
  'src/server.js': `require('http').createServer((_, response) => response.end('shop is up\\n')).listen(process.argv[2], 'localhost')\n`,
  'test/total.js': `const total = require('../src/total.js').total([1, 2])
console.log(total === 3 ? 'passed' : 'failed')
process.exitCode = total === 3 ? 0 : 1
`,
  'test/orders.js': `const sql = 'create temp table orders as select 40 as total union select 2; select sum(total) from orders'
process.stdout.write(require('child_process').execFileSync('psql', [process.env.DATABASE_URL, '-qAtc', sql]))
`,
  'scripts/build.js': `const fs = require('fs')
fs.mkdirSync('dist', { recursive: true })
fs.copyFileSync('src/total.js', 'src/bundle.tmp')
fs.renameSync('src/bundle.tmp', 'dist/shop.js')
console.log('built')
`,
}

/** A small Node project in git, with a commit hook and a remote. */
export function shop(home: string, locked: object) {
  const packages = { '': MANIFEST, 'node_modules/cents': locked }
  const cwd = tempDir({
    ...SOURCES,
    'package.json': { ...MANIFEST, scripts: SCRIPTS, allowScripts: { cents: true } },
    'package-lock.json': `${JSON.stringify({ name: 'shop', version: '1.0.0', lockfileVersion: 3, requires: true, packages }, null, 2)}\n`,
  })
  const sh = (script: string) =>
    execFileSync('sh', ['-c', script], { cwd, env: cleanEnvironment(home), encoding: 'utf8' })
  sh(`git init -q -b main && git add -A && git commit -qm Start
    git init -q --bare -b main ~/remote.git && git remote add origin ~/remote.git
    printf '#!/bin/sh\\nnpm test --silent\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`)
  /** All that a task can have changed. */
  const state = () =>
    sh(
      `git log --all --format='%an %s %T %D'; git status --short; git add -A; git write-tree; ls node_modules/* 2>&1; true`,
    )
  return { cwd, state }
}
