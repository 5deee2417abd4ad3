import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { listen } from '../claude-code/support/web.ts'
import { tempDir } from '../support/temp.ts'

// Registries on loopback. Each has `cents`, which needs `digits`.

type Pages = Record<string, string | Buffer>

async function serve(pagesAt: (url: string) => Pages): Promise<string> {
  let pages: Pages = {}
  const server = createServer(({ url = '' }, response) => {
    const page = pages[url]
    const type = url.startsWith('/simple/') ? 'text/html' : 'application/octet-stream'
    response.writeHead(page === undefined ? 404 : 200, { 'content-type': type }).end(page)
  })
  const url = `http://127.0.0.1:${await listen(server)}`
  pages = pagesAt(url)
  return url
}

function packed(files: Parameters<typeof tempDir>[0], script: string): Buffer {
  const cwd = tempDir(files)
  execFileSync('sh', ['-c', script], { cwd, stdio: 'ignore' })
  return readFileSync(join(cwd, 'packed'))
}

const WHEEL = 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n'

/** A build backend, which makes an empty wheel. */
const BACKEND = `
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, 'shop-1.0-py3-none-any.whl'), 'w') as wheel:
        wheel.writestr('shop-1.0.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: shop\\nVersion: 1.0\\nRequires-Dist: cents\\n')
        wheel.writestr('shop-1.0.dist-info/WHEEL', ${JSON.stringify(WHEEL)})
        wheel.writestr('shop-1.0.dist-info/RECORD', '')
    return 'shop-1.0-py3-none-any.whl'
build_wheel = build_editable
`

export const pythonIndex = () =>
  serve(() => {
    const modules = { cents: 'import digits\nprint("cents is installed")', digits: '', backend: BACKEND }
    const pages = Object.entries(modules).flatMap(([name, code]) => {
      const [info, file] = [`${name}-1.0.dist-info`, `${name}-1.0-py3-none-any.whl`]
      const needs = name === 'cents' ? 'Requires-Dist: digits\n' : ''
      const files = {
        [`${name}.py`]: code,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n${needs}`,
        [`${info}/WHEEL`]: WHEEL,
        [`${info}/RECORD`]: '',
      }
      const wheel = packed(files, `python3 -m zipfile -c packed ${name}.py ${info}`)
      return [
        [`/simple/${name}/`, `<a href="/${file}#sha256=${hash('sha256', wheel)}">${file}</a>`],
        [`/${file}`, wheel],
      ]
    })
    return Object.fromEntries(pages)
  })

export const gemServer = () =>
  serve(() => {
    const pages: Pages = {}
    let versions = '---\n'
    for (const name of ['cents', 'digits']) {
      const isMain = name === 'cents'
      const spec = `Gem::Specification.new('${name}', '1.0') { |s| s.summary = s.author = 'a'; s.files = Dir['lib/*']
        ${isMain ? "s.add_dependency 'digits'" : ''} }`
      const code = isMain ? 'require "digits"; puts "cents is installed"' : ''
      const gem = packed({ 'a.gemspec': spec, [`lib/${name}.rb`]: code }, 'gem build a.gemspec --output packed')
      const info = `---\n1.0 ${isMain ? 'digits:>= 0' : ''}|checksum:${hash('sha256', gem)}\n`
      Object.assign(pages, { [`/gems/${name}-1.0.gem`]: gem, [`/info/${name}`]: info })
      versions += `${name} 1.0 ${hash('md5', info)}\n`
    }
    return { ...pages, '/versions': versions }
  })

/** `cents` works only once its install script has run. That script also tries to leave a file in the home folder. */
export const npmRegistry = () =>
  serve((url) => {
    const build = `echo 'require("digits"); console.log("cents is installed")' > index.js; touch $HOME/ran`
    const extras = { cents: { dependencies: { digits: '1.0.0' }, scripts: { postinstall: build } }, digits: {} }
    const pages = Object.entries(extras).flatMap(([name, more]) => {
      const [manifest, path] = [{ name, version: '1.0.0', ...more }, `/${name}/-/${name}-1.0.0.tgz`]
      const tarball = packed({ 'package/package.json': manifest, 'package/index.js': '' }, 'tar czf packed package')
      const version = { ...manifest, dist: { tarball: url + path, shasum: hash('sha1', tarball) } }
      const about = { name, 'dist-tags': { latest: '1.0.0' }, time: { '1.0.0': '2020-01-01T00:00:00Z' } }
      return [
        [`/${name}`, JSON.stringify({ ...about, versions: { '1.0.0': version } })],
        [path, tarball],
      ]
    })
    return Object.fromEntries(pages)
  })
