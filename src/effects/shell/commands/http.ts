import type { Call, Family } from '../call.ts'
import { hostOf, isLoopback, isUrl } from '../hosts.ts'
import { baseName, DOWNLOADED, isLiteral, isUnknown } from '../marks.ts'
import { lists, parseOptions } from '../options.ts'

/** Clients and URL parsers disagree about these characters, and curl expands braces and brackets. */
const PLAIN_URL = /^https?:\/\/[\w.-]+(?::\d+)?(?:[/?#][^\s\\{}[\]]*)?$/

/** Records a request for each address. `carries` if anything but the URL goes with it. */
function request(call: Call, addresses: readonly string[], carries: boolean): void {
  for (const address of addresses) {
    const url = isUrl(address) ? address : `http://${address}`
    const host = hostOf(url)
    if (/^file:/i.test(address)) {
      call.read(address.replace(/^file:(?:\/\/[^/]*)?/i, ''))
      call.unproven()
    } else if (isLoopback(host)) call.act('loopback')
    else if (carries || !isLiteral(url) || !PLAIN_URL.test(url)) call.send([host])
    else call.findings.add({ kind: 'fetch', url, rule: call.rule })
    if (!isLoopback(host)) call.prints = DOWNLOADED
  }
}

const savedName = (url: string) => baseName(url.replace(/[?#].*/s, '').replace(/^\w+:\/\/[^/]*/, '')) || 'index.html'

const CURL_DATA = `-dFHuAebr= --data= --data-raw= --data-binary= --data-ascii= --data-urlencode= --json= --form= --form-string=
  --header= --user= --user-agent= --referer= --cookie= --range= --url-query= --oauth2-bearer= -T< --upload-file<`
/** These send the request somewhere other than the host in its URL. */
const CURL_DETOURS =
  '-x= --proxy= --preproxy= --socks4= --socks5= --socks5-hostname= --resolve= --connect-to= --doh-url= --dns-servers='

/** Headers that say nothing about the machine or its data. */
const STOCK_HEADER =
  /^(?:accept|content-type): ?(?:\*\/\*|application\/(?:json|xml|vnd\.github(?:\.v3)?\+json)|text\/(?:html|plain|markdown))$/i

function curl(call: Call): void {
  const options =
    call.parse(`-sSfLiIvkgGNO46#V --silent --show-error --fail --fail-with-body --location --include --head
    --verbose --insecure --globoff --get --no-buffer --remote-name --compressed --create-dirs --progress-bar --no-progress-meter
    --http1.1 --http2 --tlsv1.2 --retry-connrefused --retry-all-errors --version --help -mXw= --max-time= --connect-timeout=
    --retry= --retry-delay= --max-redirs= --proto= --request= --write-out= --url= -oDc> --output> --dump-header> --cookie-jar>
    -K! --config! --unix-socket! --abstract-unix-socket! ${CURL_DATA} ${CURL_DETOURS}`)
  const addresses = [...options.operands, ...options.values('--url')]
  const data = options.given.filter(({ name, value }) => {
    if (/^(?:-X|--request)$/.test(name)) return !/^(?:GET|HEAD)$/.test(value)
    return lists(CURL_DATA, name) && !(/^(?:-H|--header)$/.test(name) && STOCK_HEADER.test(value))
  })
  for (const { name, value } of data) {
    const file = /^(?:[\w-]*=?@|\w+=<)([^;]+)/.exec(value)?.[1]
    if (file !== undefined && !/^(?:-u|--user|--data-raw|--form-string)$/.test(name)) call.read(file)
  }
  const detours = options.given.filter(({ name }) => lists(CURL_DETOURS, name))
  if (detours.length > 0) call.send(detours.map(({ value }) => hostOf(value)))
  // `%output{file}` writes, and `@file` holds a format that we cannot see.
  if (options.values('-w', '--write-out').some((it) => /^@|%output/.test(it) || isUnknown(it))) call.unproven()
  if (options.has('-O', '--remote-name')) for (const address of addresses) call.write(savedName(address))
  request(call, addresses, data.length > 0 || options.unlisted)
}

const WGET_DATA = `--post-data= --body-data= --method= --header= --user= --password= -U= --user-agent= --referer= --post-file<
  --body-file< -i< --input-file<`

function wget(call: Call): void {
  const options = call.parse(
    `-qcSN46V --quiet --continue --no-verbose --spider --server-response --show-progress --no-check-certificate --version
    -TtPn= --timeout= --tries= --directory-prefix= -Ooa> --output-document> --output-file> -e! --execute! --use-askpass!
    --config! ${WGET_DATA}`,
  )
  if (!options.has('-O', '--output-document', '--spider')) {
    const folder = options.value('-P', '--directory-prefix') ?? '.'
    for (const address of options.operands) call.write(`${folder}/${decodeName(savedName(address))}`)
  }
  if (options.has('-i', '--input-file')) call.send()
  request(call, options.operands, options.unlisted || options.given.some(({ name }) => lists(WGET_DATA, name)))
}

const decodeName = (name: string) =>
  name.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))

function httpie(call: Call): void {
  const { operands } = parseOptions('* -ao=', call.args)
  const [address = '', ...items] = /^[A-Z]+$/.test(operands[0] ?? '') ? operands.slice(1) : operands
  for (const item of items) if (item.includes('@')) call.read(item.slice(item.indexOf('@') + 1))
  request(call, [address.replace(/^:/, 'localhost:')], true)
}

export const http: Family = { curl, wget, 'http https xh': httpie }
