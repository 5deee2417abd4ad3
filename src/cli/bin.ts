#!/usr/bin/env node
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import(pathToFileURL(join(__dirname, 'main.js')).href)
