#!/usr/bin/env node
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { runHook } from '../hosts/claude-code/client.ts'

const [command, host, ...options] = process.argv.slice(2)
const isPlain = options.length === 0 || (options.length === 2 && options[0] === '--home')

// The hook runs twice for each tool call. As `setup` writes it, it skips the ESM loader and the option parser.
if (command === 'hook' && host === 'claude-code' && isPlain) {
  void runHook(options[1], JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8')).version)
} else {
  import(pathToFileURL(join(__dirname, 'main.js')).href)
}
