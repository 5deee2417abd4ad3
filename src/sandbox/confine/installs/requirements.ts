import { dirname, resolve } from 'node:path'
import { parse } from 'smol-toml'
import { isRecord, recordOf, stringsIn } from '../../../json.ts'
import type { Stage } from './stage.ts'

// What Python projects ask for, as lines of a requirements file. Only packages of an index are kept: pip runs the
// `setup.py` of a folder, a repository or an archive just to learn what it is, whatever it is told.

/** PEP 508 without `@ URL`, and pip's hashes. pip takes a name that ends like an archive for a file. */
const FROM_AN_INDEX =
  /^(?![\w.-]*\.(?:whl|zip|tar|t?gz|t?bz2?|t?xz|t?lz|lzma)\b)[a-z\d][\w.-]*(?: ?\[[\w., -]*\])?[ (]*(?:[<>=!~][\w.*+!<>=~, )]*)?(?:;(?:(?! -)[\w "'.<>=!~(),-])*)?(?: --hash[= ]\w+:[\da-f]+)*$/i
const INDEX = /^(?:-i|--(?:extra-)?index-url|--trusted-host)[= ]\S+$|^--pre$/
const INCLUDE = /^(?:-([rc])|--(r)equirement|--(c)onstraint)[= ]?(.+)$/
const OWN_PROJECT = /^(?:(?:-e|--editable)[= ]?)?\.\/?(?:\[([\w., -]*)\])?$/

const fromAnIndex = (lines: string[]): string[] =>
  lines.map((line) => line.trim().replace(/\s+/g, ' ')).filter((line) => FROM_AN_INDEX.test(line))

/** What a project needs in order to be built. Without a build system of its own, that is setuptools (PEP 518). */
export function buildRequirements(pyproject = ''): string[] {
  const { requires = ['setuptools', 'wheel'], 'build-backend': backend } = recordOf(parse(pyproject)['build-system'])
  // Hatchling asks for this one only once it runs.
  return fromAnIndex([...stringsIn(requires), ...(backend === 'hatchling.build' ? ['editables'] : [])])
}

export interface Wanted {
  packages: string[]
  constraints: string[]
  /** Apart from the packages, since pip wants hashes for all or for none. */
  build: string[]
  indexes: string[]
}

/** Follows the arguments of `pip install`, which have the form of a requirements file's lines. */
export function wantedBy(stage: Stage, args: string[]): Wanted {
  const wanted: Wanted = { packages: [], constraints: [], build: [], indexes: [] }
  const followed = new Set<string>()
  const pending = [{ lines: args, folder: stage.project, into: wanted.packages }]
  for (const { lines, folder, into } of pending) {
    into.push(...fromAnIndex(lines))
    wanted.indexes.push(...lines.filter((line) => INDEX.test(line)))
    for (const line of lines) {
      const extras = OWN_PROJECT.exec(line)
      if (extras) addProject(wanted, stage.read('pyproject.toml'), extras[1])
      const [, short, , constraint, name] = INCLUDE.exec(line) ?? []
      const file = name && resolve(folder, name)
      if (!file || followed.has(file)) continue
      followed.add(file)
      const list = short === 'c' || constraint ? wanted.constraints : into
      pending.push({ lines: linesOf(stage.read(file)), folder: dirname(file), into: list })
    }
  }
  return wanted
}

const linesOf = (text = ''): string[] =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .map((line) => (line.split(/(?:^|\s)#/)[0] ?? '').trim())

function addProject({ packages, build }: Wanted, pyproject = '', extras = ''): void {
  const project = recordOf(parse(pyproject).project)
  const optional = extras
    .split(',')
    .flatMap((name) => stringsIn(recordOf(project['optional-dependencies'])[name.trim()]))
  packages.push(...fromAnIndex([...stringsIn(project.dependencies), ...optional]))
  build.push(...buildRequirements(pyproject))
}

const WHEEL = new RegExp(`-(?:any|[\\w.]*${process.platform === 'darwin' ? 'macosx' : 'linux'}[\\w.]*)\\.whl$`)

/** The packages of a `poetry.lock` that have a wheel for this system, with their hashes, by index. `''` is the default one. */
export function lockedByPoetry(lock = ''): Map<string, string[]> {
  const byIndex = new Map<string, string[]>()
  for (const { name, version, markers = {}, files, source } of [parse(lock).package].flat().map(recordOf)) {
    const wheels = [files].flat().flatMap((it) => (isRecord(it) && WHEEL.test(String(it.file)) ? [it.hash] : []))
    const { type = 'legacy', url = '' } = recordOf(source)
    if (wheels.length === 0 || type !== 'legacy') continue
    // There is one for each group, or one for all. pip knows no extras here, so a marker that names one is left out.
    const marker = (isRecord(markers) ? Object.values(markers) : [markers]).map((it) => `(${it})`).join(' or ')
    const condition = marker === '' || /\bextra\b/.test(marker) ? '' : `; ${marker}`
    const line = `${name}==${version}${condition}${wheels.map((hash) => ` --hash=${hash}`).join('')}`
    byIndex.set(String(url), [...(byIndex.get(String(url)) ?? []), ...fromAnIndex([line])])
  }
  return byIndex
}
