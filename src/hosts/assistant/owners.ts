/** Anyone can write a mail's From line, a caller's number, a nickname or a topic. */
const UNAUTHENTICATED = ['email', 'imap', 'sms', 'irc', 'ntfy']

/** How each service identifies a sender. A host's lists also take user names, which no message comes under. */
const IDS: Record<string, RegExp> = {
  telegram: /^\d{1,16}$/,
  discord: /^\d{17,20}$/,
  slack: /^[UW][A-Z\d]+$/,
  whatsapp: /^\+?\d{6,15}$/,
  signal: /^(?:\+\d{6,15}|(?:uuid:)?[\da-f-]{36})$/,
}

/** Neither a wildcard, a variable nor a named group. */
const ANY_ID = /^(?!accessGroup:)[^\s*${}]+$/

export const authenticates = (channel: string): boolean => !UNAUTHENTICATED.includes(channel)

/** Whether `CHANNEL:ID` can be one person's. If setup recorded another, the owner would be a stranger unawares. */
export function canBeOwner(address: string): boolean {
  const [channel = '', ...id] = address.split(':')
  return authenticates(channel) && (Object.hasOwn(IDS, channel) ? IDS[channel] : ANY_ID)?.test(id.join(':')) === true
}
