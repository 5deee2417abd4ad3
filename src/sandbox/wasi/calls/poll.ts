import { fstatSync } from 'node:fs'
import { EVENT, errnoOf, fail, RIGHT } from '../abi.ts'
import type { Calls, Guest } from '../guest.ts'
import { timeOn } from './process.ts'

const SUBSCRIPTION_BYTES = 48
const EVENT_BYTES = 32
const MAX_SUBSCRIPTIONS = 4096
const ABSOLUTE_TIME = 1
const HANGUP = 1

interface Happening {
  errno?: number
  bytes?: number
  flags?: number
}

interface Wait {
  userdata: bigint
  type: number
  /** When a clock fires, by `performance.now()`. */
  dueAt?: number
  onInput?: boolean
  /** Nothing, if it has not happened yet. */
  check(): Happening | undefined
}

const never = new Int32Array(new SharedArrayBuffer(4))

function onClock(guest: Guest, subscription: Buffer): Omit<Wait, 'userdata' | 'type'> {
  const now = timeOn(subscription.readUInt32LE(16), guest)
  const nanoseconds = subscription.readBigUInt64LE(24) - (subscription.readUInt16LE(40) & ABSOLUTE_TIME ? now : 0n)
  const dueAt = performance.now() + Number(nanoseconds) / 1e6
  return { dueAt, check: () => (performance.now() >= dueAt ? {} : undefined) }
}

function onDescriptor({ descriptors }: Guest, fd: number, type: number): Omit<Wait, 'userdata' | 'type'> {
  const descriptor = descriptors.get(fd, RIGHT.poll | (type === EVENT.read ? RIGHT.read : RIGHT.write))
  if (descriptor.kind === 'input') {
    const { input } = descriptor
    const happening = () => ({ bytes: input.available, flags: input.available === 0 ? HANGUP : 0 })
    return { onInput: true, check: () => (input.isReady(0) ? happening() : undefined) }
  }
  const left =
    descriptor.kind === 'file' && type === EVENT.read ? fstatSync(descriptor.fd).size - descriptor.position : 0
  return { check: () => ({ bytes: Math.max(0, left) }) }
}

function waitOf(guest: Guest, subscription: Buffer): Wait {
  const named = { userdata: subscription.readBigUInt64LE(0), type: subscription.readUInt8(8) }
  if (named.type > EVENT.write) fail('EINVAL')
  try {
    if (named.type === EVENT.clock) return { ...named, ...onClock(guest, subscription) }
    return { ...named, ...onDescriptor(guest, subscription.readUInt32LE(16), named.type) }
  } catch (error) {
    // One bad subscription is an event of its own, and does not fail the others.
    const errno = errnoOf(error)
    return { ...named, check: () => ({ errno }) }
  }
}

function writeEvent(event: Buffer, { userdata, type }: Wait, { errno = 0, bytes = 0, flags = 0 }: Happening): void {
  event.fill(0, 0, EVENT_BYTES)
  event.writeBigUInt64LE(userdata, 0)
  event.writeUInt16LE(errno, 8)
  event.writeUInt8(type, 10)
  event.writeBigUInt64LE(BigInt(bytes), 16)
  event.writeUInt16LE(flags, 24)
}

export const POLL_CALLS = {
  /** It may sleep for as long as it asks: the deadline stops a sleeping worker as it does a busy one. */
  poll_oneoff(guest, subscriptionsAt, eventsAt, count, countAt) {
    const { memory, input } = guest
    const subscriptions = memory.bytes(subscriptionsAt, count * SUBSCRIPTION_BYTES)
    const events = memory.bytes(eventsAt, count * EVENT_BYTES)
    const result = memory.bytes(countAt, 4)
    if (count === 0 || count > MAX_SUBSCRIPTIONS) fail('EINVAL')
    const waits = Array.from({ length: count }, (_, at) =>
      waitOf(guest, subscriptions.subarray(at * SUBSCRIPTION_BYTES)),
    )
    const firstDue = Math.min(...waits.map(({ dueAt = Infinity }) => dueAt))
    let happened = 0
    for (;;) {
      for (const wait of waits) {
        const happening = wait.check()
        if (happening) writeEvent(events.subarray(EVENT_BYTES * happened++), wait, happening)
      }
      if (happened > 0) break
      const waitMs = Math.max(0, firstDue - performance.now())
      if (waits.some(({ onInput }) => onInput)) input.isReady(waitMs)
      else Atomics.wait(never, 0, 0, waitMs)
    }
    result.writeUInt32LE(happened)
  },
} satisfies Calls
