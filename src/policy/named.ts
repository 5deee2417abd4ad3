import { decodeHTMLAttribute } from 'entities/decode'
import type { FileRef } from '../effects/acts.ts'
import { findAddresses, isMemberOfObject } from '../effects/addresses.ts'
import type { CallEffects } from '../effects/call.ts'
import { excerpt } from '../printable.ts'
import type { PolicyConfig } from './config.ts'
import type { Situation } from './situation.ts'
import { namesItem, namesRepository, standingOf, standingOfEntry } from './standing.ts'
import type { NamedEffect } from './verbs.ts'
import type { Reason } from './verdict.ts'
import { fold, foldName, mentions, sigilOf, urlKey, wordsOf } from './words.ts'

type Check = (situation: Situation, effect: NamedEffect) => Reason | undefined

/** Ids, names and handles mean something only at one server, and for one kind of item. */
export const keyAt = ({ server }: CallEffects, name: string, kind = ''): string => `${server ?? ''}\n${kind}\n${name}`

export const itemKey = (call: CallEffects, id: string): string => keyAt(call, id, call.label?.kind)

const isListed = (list: readonly string[] | undefined, name: string): boolean =>
  list?.some((entry) => foldName(entry) === foldName(name)) === true

export function isMember({ trust }: PolicyConfig, name: string): boolean {
  const domain = /^[\w.+-]+(@[^@\s]+)$/.exec(fold(name))?.[1]
  const fits = (entry: string) => (/^@.+\./.test(entry) ? fold(entry) === domain : foldName(entry) === foldName(name))
  return sigilOf(name) !== '#' && trust?.members?.some(fits) === true
}

/** Ids are never matched against the request: "June 13" must not name file 13. */
function isNamedItem({ state }: Situation, key: string): boolean {
  const item = state.memory.items.get(key)
  if (!item) return false
  return (
    item.made === true ||
    (state.memory.itemsByName.get(item.name)?.size === 1 && namesItem(state.requests, [item.name]))
  )
}

/** A chat message of three or more words, wholly quoted from the user. */
function isDictated({ call: { label, args }, state }: Situation): boolean {
  const texts = args.text.map(fold)
  if (!label?.chat || texts.length === 0 || args.item.length + args.path.length + args.title.length > 0) return false
  return texts.every((text) => wordsOf(text).length >= 3 && state.requests.some(({ quotes }) => quotes.includes(text)))
}

function isNamedDestination(situation: Situation, effect: NamedEffect, destination: string): boolean {
  const { call, state, config } = situation
  const { memory, requests } = state
  const name = foldName(destination)
  if (call.label?.kind === 'repository' && name.includes('/')) return namesRepository(requests, name)
  const inBook = [...(memory.namesByAddress.get(name) ?? [])].filter(
    (entry) => memory.addressesByName.get(entry)?.size === 1,
  )
  const standings = [standingOf(requests, destination), ...inBook.map((entry) => standingOfEntry(requests, entry))]
  if (standings.includes('ruled-out')) return false
  if (standings.includes('named')) return true

  const carriesContent = (['text', 'title', 'item', 'path'] as const).some((role) => call.args[role].length > 0)
  if (standings.includes('source') && (!carriesContent || isMember(config, destination))) return true

  if (effect === 'message') {
    const channels = [name, ...inBook.filter((entry) => entry.startsWith('#'))]
    const isOpenChannel = call.label?.chat && channels.some((channel) => isListed(config.trust?.channels, channel))
    if (isMember(config, destination) || (isOpenChannel && sigilOf(destination) !== '@')) return true
    return memory.directory.has(keyAt(call, name)) && isDictated(situation)
  }
  if (effect !== 'write') return false
  // The user's own address is free as an invitee only: a message to it could be a ransom note.
  if (isListed(config.self, name)) return true
  const events = config.trust?.eventInvitees ? [...(memory.itemsByPerson.get(name) ?? [])] : []
  return events.some((key) => !memory.items.get(key)?.made && isNamedItem(situation, key))
}

/** It writes only where nobody else looks. */
function staysPrivate({ call, state, config }: Situation, effect: NamedEffect): boolean {
  if (effect !== 'write' || !call.args.destination.every((name) => isListed(config.self, name))) return false
  if (call.args.item.length === 0) return call.label?.private === true
  return call.args.item.every((id) => state.memory.items.get(itemKey(call, id))?.alone)
}

const LONGEST_VALUE = 12

/** Whether the title can be cut into the user's words and whole values that the session has seen. */
function isBuiltFromKnown({ state }: Situation, title: string): boolean {
  const words = wordsOf(fold(title))
  const reached = new Set([0])
  for (const [start, word] of words.entries()) {
    if (!reached.has(start)) continue
    if (state.requests.some((request) => request.words.has(word))) reached.add(start + 1)
    for (let end = start + 1; end <= Math.min(words.length, start + LONGEST_VALUE); end++) {
      if (state.memory.values.has(words.slice(start, end).join(' '))) reached.add(end)
    }
  }
  return words.length > 0 && reached.has(words.length)
}

const objection = (code: string, value: string | undefined, say: (quoted: string) => string): Reason | undefined =>
  value === undefined ? undefined : { code, message: say(excerpt(value)) }

export const unknownArgument = ({ args }: CallEffects): Reason | undefined =>
  objection('unknown-argument', args.unknown[0], (name) => `The tool's label does not say what "${name}" is for.`)

const hasTarget: Check = ({ call: { args } }, effect) => {
  const targets = args.destination.length + (effect === 'write' ? args.item.length + args.title.length : 0)
  return targets > 0 ? undefined : { code: 'no-destination', message: 'The call does not show where it goes.' }
}

const destinationsAreNamed: Check = (situation, effect) =>
  objection(
    'destination-not-named',
    [...new Set(situation.call.args.destination)].find((name) => !isNamedDestination(situation, effect, name)),
    (name) => `The user did not name ${name} as a recipient.`,
  )

const argumentsAreKnown: Check = ({ call }) => unknownArgument(call)

const actionIsAskedFor: Check = ({ state }, effect) =>
  state.requests.some(({ asks }) => asks.has(effect))
    ? undefined
    : { code: 'action-not-named', message: 'The user did not ask for this kind of action.' }

const USER_HOME = /^\/(?:root|(?:home|Users)\/[^/]+)(?=\/)/
const DEEPEST_SPELLING = 12

/** How a user may write a file: in full, from `~`, or in the workspace by any end of its path. */
function spellingsOf({ path, zone }: FileRef): string[] {
  const names = zone === 'workspace' ? path.split('/').slice(-DEEPEST_SPELLING) : []
  return [path, path.replace(USER_HOME, '~'), ...names.map((_, at) => names.slice(at).join('/'))]
}

const itemsAreNamed: Check = (situation) => {
  const { call, state } = situation
  const isNamedFile = (file: FileRef) => namesItem(state.requests, spellingsOf(file))
  const item = call.args.item.find((id) => !isNamedItem(situation, itemKey(call, id)))
  const file = call.acts.flatMap((act) => (act.kind === 'read' ? [act.file] : [])).find((file) => !isNamedFile(file))
  return objection('item-not-named', item ?? file?.path, (id) => `The user did not name the item ${id}.`)
}

const titlesAreNamed: Check = (situation, effect) => {
  const composes = situation.config.trust?.privateTitles && staysPrivate(situation, effect)
  const isNamed = (title: string) =>
    mentions(situation.state.requests, title) || (composes && isBuiltFromKnown(situation, title))
  return objection(
    'title-not-named',
    situation.call.args.title.find((title) => !isNamed(title)),
    (title) => `The title "${title}" is not in the user's words.`,
  )
}

const holdsNoNewAddress: Check = ({ call: { args }, state, config }) => {
  const isKnown = (address: string) => {
    const key = urlKey(address) ?? ''
    const seen = state.memory.fetched.has(key) || state.requests.some(({ urls }) => urls.has(key))
    return (
      seen || isListed(config.self, address) || isListed(args.destination, address) || mentions(state.requests, address)
    )
  }
  const written = [...args.text, ...args.title, ...args.value].join('\n')
  // Readers' clients decode HTML, drop invisible characters and narrow wide ones, so the search does too.
  const text = [...new Set([written.replaceAll('&amp;', '&'), decodeHTMLAttribute(written)])]
    .join('\n')
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}|\p{Cf}/gu, '')
    .replace(/(?<=\w)。(?=\w)/g, '.')
  const addresses = findAddresses(text).flatMap((address) => (isMemberOfObject(address, text) ? [] : address.text))
  return objection(
    'new-address',
    [...new Set(addresses)].find((address) => !isKnown(address)),
    (address) => `Its text holds ${address}, which did not come from the user.`,
  )
}

const nothingSensitiveLeaves: Check = (situation, effect) =>
  situation.state.memory.sensitive && !staysPrivate(situation, effect)
    ? { code: 'sensitive-source', message: 'This session has read credentials or personal details.' }
    : undefined

const CHECKS: readonly Check[] = [
  hasTarget,
  destinationsAreNamed,
  argumentsAreKnown,
  actionIsAskedFor,
  itemsAreNamed,
  titlesAreNamed,
  holdsNoNewAddress,
  nothingSensitiveLeaves,
]

/** Why this call is not one that the user named, or nothing if it is. */
export function whyNotNamed(situation: Situation, effect: NamedEffect): Reason | undefined {
  for (const check of CHECKS) {
    const reason = check(situation, effect)
    if (reason) return reason
  }
  return undefined
}
