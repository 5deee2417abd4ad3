// Addresses here are only classified. Nothing in this file opens a socket or looks up a name.
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../src/config/parse.ts'
import { specialRange } from '../../src/fetch/address.ts'
import { type RouteOptions, route } from '../../src/fetch/route.ts'

const PUBLIC = '93.184.216.34'
const REFUSED = { code: 'ERR_FETCH_REFUSED' }

const routeOf = (url: string, addresses: string[] = [], options: RouteOptions = {}) =>
  route(new URL(url), { ...options, resolve: async () => addresses })

test.each([
  ['unspecified', '0.0.0.0 0.255.255.255 ::', '1.0.0.0'],
  ['private', '10.0.0.0 10.255.255.255', '9.255.255.255 11.0.0.0'],
  ['private', '172.16.0.0 172.31.255.255', '172.15.255.255 172.32.0.0'],
  ['private', '192.168.0.0 192.168.255.255', '192.167.255.255 192.169.0.0'],
  ['carrier-grade NAT', '100.64.0.0 100.127.255.255', '100.63.255.255 100.128.0.0'],
  ['loopback', '127.0.0.0 127.255.255.255 ::1', '126.255.255.255 128.0.0.0'],
  ['link-local', '169.254.0.0 169.254.255.255 fe80::1%eth0 febf::1', '169.253.255.255 169.255.0.0'],
  ['benchmarking', '198.18.0.0 198.19.255.255', '198.17.255.255 198.20.0.0'],
  ['documentation', '192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1', '192.0.3.1 2001:db9::1'],
  ['multicast', '224.0.0.0 239.255.255.255 ff02::1', '223.255.255.255'],
  ['reserved', '240.0.0.0 255.255.255.255 192.0.0.170 100::1 64:ff9b:1::1 5f00::1 2001:2::1', '192.0.1.1 2001:200::1'],
  ['reserved', '::7f00:1 ::ffff:0:7f00:1', '2000::1'],
  ['unique-local', 'fc00:: fdff::1', '2606:4700::1111'],
  ['site-local', 'fec0::1', '2a00::1'],
  ['Teredo', '2001::1', '2001:4860::1'],
])('%s: %s, but not %s', (kind, inside, outside) => {
  for (const address of inside.split(' ')) expect(specialRange(address)?.kind, address).toBe(kind)
  for (const address of outside.split(' ')) expect(specialRange(address), address).toBeUndefined()
})

test('an IPv4 address is the same inside IPv6 as outside', () => {
  const law = fc.property(fc.ipV4(), (v4) => {
    const hex = Buffer.from(v4.split('.').map(Number)).toString('hex').replace(/^..../, '$&:')
    for (const v6 of [`::ffff:${v4}`, `::ffff:${hex}`, `64:ff9b::${hex}`, `2002:${hex}::1`, `2600::5efe:${hex}`]) {
      expect(specialRange(v6)).toEqual(specialRange(v4))
    }
  })
  fc.assert(law, { numRuns: 300 })
})

test.each([
  'http://[::ffff:7f00:1]/',
  'http://[64:ff9b::7f00:1]/',
  'http://[2002:7f00:1::]/',
  'http://[fec0::1]/',
  'http://2130706433/',
  'http://0x7f.1/',
  'http://0177.0.0.1./',
  'http://①②⑦。0。0。1/',
  'http://0/',
  'http://docs.example.com@127.0.0.1/',
  'file:///notes.txt',
  'ftp://docs.example.com/',
  'data:text/plain,hello',
])('%s is refused, with or without a proxy', async (url) => {
  await expect(routeOf(url, [PUBLIC])).rejects.toMatchObject(REFUSED)
  await expect(routeOf(url, [], { proxy: 'http://proxy.test' })).rejects.toMatchObject(REFUSED)
})

test('one private address among public ones refuses the name', async () => {
  expect(await routeOf('https://docs.example.com/', [PUBLIC])).toEqual({ addresses: [PUBLIC], internal: false })
  await expect(routeOf('https://docs.example.com/', [PUBLIC, '::1'])).rejects.toMatchObject(REFUSED)
})

test('deny comes first, covers subdomains, and refuses before the name is looked up', async () => {
  const lists = { allow: ['example.com'], deny: ['Ads.example.com'], allowPrivate: ['ads.example.com'] }
  const resolve = () => Promise.reject(new Error('looked up'))
  for (const host of ['ads.example.com', 'a.ADS.example.com.:8443']) {
    await expect(route(new URL(`https://${host}/`), { ...lists, resolve })).rejects.toMatchObject(REFUSED)
  }
  expect(await routeOf('https://roads.example.com/', [PUBLIC], lists)).toHaveProperty('addresses')
})

describe('allowPrivate', () => {
  test.each([
    ['wiki.test:8080', 'http://wiki.test:8080/', '10.1.0.5', true],
    ['wiki.test:8080', 'http://wiki.test:8081/', '10.1.0.5', false],
    ['wiki.test:8080', 'http://a.wiki.test:8080/', '10.1.0.5', false],
    ['WIKI.test:80', 'http://wiki.test./', '10.1.0.5', true],
    ['wiki.test:80', 'https://wiki.test/', '10.1.0.5', false],
    ['wiki.test', 'https://wiki.test:9/', '10.1.0.5', true],
    ['10.1.0.5:443', 'https://wiki.test/', '10.1.0.5', true],
    ['[::1]:3000', 'http://[0::1]:3000/', '', true],
    ['10.1.0.0/16', 'http://wiki.test/', '::ffff:10.1.0.5', true],
    ['10.1.0.0/16', 'http://wiki.test/', '10.2.0.5', false],
    ['fd00::/8', 'http://wiki.test/', '10.1.0.5', false],
  ])('%s, for %s at %s: %s', async (entry, url, address, opened) => {
    const outcome = await routeOf(url, [address], { allowPrivate: [entry] }).catch((error) => error)
    expect(outcome).toMatchObject(opened ? { internal: true } : REFUSED)
  })

  test("behind a VPN's fake addresses, the person is told which one range to open, and the model is not", async () => {
    const error = await routeOf('https://docs.example.com/', ['198.18.0.7']).catch((thrown) => thrown)
    expect(error.hint).toMatch(/VPN.*"198\.18\.0\.0\/15" to fetch\.allowPrivate/)
    expect(error.message).not.toContain('allowPrivate')
    const options = { allowPrivate: ['198.18.0.0/15'] }
    expect(await routeOf('https://docs.example.com/', ['198.18.0.7'], options)).toHaveProperty('addresses')
    await expect(routeOf('https://docs.example.com/', ['10.0.0.1'], options)).rejects.toMatchObject(REFUSED)
  })
})

test('a proxy gets public names, even those that do not resolve here, and no internal ones', async () => {
  const options = { proxy: 'http://proxy.test:3128' }
  expect(await routeOf('https://docs.example.com/', [], options)).toMatchObject(options)
  expect(await routeOf('https://docs.example.com/', [PUBLIC], options)).toMatchObject(options)
  await expect(routeOf('https://docs.example.com/', ['10.0.0.1'], options)).rejects.toMatchObject(REFUSED)
  for (const host of ['localhost', 'wiki', 'db.internal']) {
    await expect(routeOf(`http://${host}/`, [], options)).rejects.toMatchObject(REFUSED)
  }
  await expect(routeOf('https://docs.example.com/')).rejects.toThrow('did not resolve')
})

test.each([
  { deny: ['https://example.com/'] },
  { deny: ['a.test,b.test'] },
  { allowPrivate: ['10.0.0.0/33'] },
  { allowPrivate: ['http://wiki.test'] },
  { allowPrivate: ['*'] },
  { proxy: 'proxy.test:3128' },
])('%j is a config error, not a rule that never matches', (fetch) => {
  expect(() => parseConfig({ fetch })).toThrow('not valid')
})
