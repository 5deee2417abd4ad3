import ipaddr from 'ipaddr.js'

type Address = ipaddr.IPv4 | ipaddr.IPv6

/** A range that is not the public internet. */
export interface SpecialRange {
  /** Such as "loopback". */
  kind: string
  cidr: string
}

/** The IANA special-purpose registries (RFC 6890 and its updates). The first row that matches is used. */
const SPECIAL: [cidr: string, kind: string][] = [
  ['0.0.0.0/8', 'unspecified'],
  ['10.0.0.0/8', 'private'],
  ['100.64.0.0/10', 'carrier-grade NAT'],
  ['127.0.0.0/8', 'loopback'],
  // Public by its number, but on Azure it reaches the machine's own host agent.
  ['168.63.129.16/32', 'cloud platform'],
  ['169.254.0.0/16', 'link-local'],
  ['172.16.0.0/12', 'private'],
  ['192.0.0.0/24', 'reserved'],
  ['192.0.2.0/24', 'documentation'],
  ['192.31.196.0/24', 'reserved'],
  ['192.52.193.0/24', 'reserved'],
  ['192.88.99.0/24', 'reserved'],
  ['192.168.0.0/16', 'private'],
  ['192.175.48.0/24', 'reserved'],
  ['198.18.0.0/15', 'benchmarking'],
  ['198.51.100.0/24', 'documentation'],
  ['203.0.113.0/24', 'documentation'],
  ['224.0.0.0/4', 'multicast'],
  ['240.0.0.0/4', 'reserved'],
  ['::/128', 'unspecified'],
  ['::1/128', 'loopback'],
  ['2001::/32', 'Teredo'],
  ['2001::/23', 'reserved'],
  ['2001:db8::/32', 'documentation'],
  ['2620:4f:8000::/48', 'reserved'],
  ['3fff::/20', 'documentation'],
  ['fc00::/7', 'unique-local'],
  ['fe80::/10', 'link-local'],
  ['fec0::/10', 'site-local'],
  ['ff00::/8', 'multicast'],
]

/** IPv6 ranges that lead to an IPv4 address, and the byte at which it stands. They are as public as it is. */
const CARRIES_IPV4: [cidr: string, offset: number][] = [
  ['::ffff:0:0/96', 12], // IPv4-mapped, RFC 4291
  ['64:ff9b::/96', 12], // NAT64, RFC 6052
  ['2002::/16', 2], // 6to4, RFC 3056
]

/** All of IPv6 outside this is reserved, which covers the deprecated ways to embed IPv4. */
const GLOBAL_UNICAST = '2000::/3'

function within(address: Address, cidr: string): boolean {
  const range = ipaddr.parseCIDR(cidr)
  return address.kind() === range[0].kind() && address.match(range)
}

const ipv4At = (address: Address, offset: number): Address =>
  ipaddr.fromByteArray(address.toByteArray().slice(offset, offset + 4))

/** ISATAP (RFC 5214) puts an IPv4 address under any prefix, after 0000:5efe or 0200:5efe. */
const isIsatap = (address: Address): boolean =>
  address instanceof ipaddr.IPv6 &&
  address.parts[5] === 0x5efe &&
  (address.parts[4] === 0 || address.parts[4] === 0x200)

function classify(address: Address): SpecialRange | undefined {
  const row = SPECIAL.find(([cidr]) => within(address, cidr))
  if (row) return { cidr: row[0], kind: row[1] }
  if (address.kind() === 'ipv4') return undefined
  const carrier = CARRIES_IPV4.find(([cidr]) => within(address, cidr))
  if (carrier) return classify(ipv4At(address, carrier[1]))
  if (!within(address, GLOBAL_UNICAST)) return { cidr: `${address}/128`, kind: 'reserved' }
  return isIsatap(address) ? classify(ipv4At(address, 12)) : undefined
}

/** The special range that an IP address lies in or leads to. Nothing means that it is public. */
export const specialRange = (address: string): SpecialRange | undefined => classify(ipaddr.parse(address))

export const inRange = (address: string, cidr: string): boolean =>
  [ipaddr.parse(address), ipaddr.process(address)].some((form) => within(form, cidr))
