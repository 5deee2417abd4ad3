import { findAddresses } from '../../effects/addresses.ts'

/**
 * A question for a chat, in which no address is a link: `https[:]//outside[.]test/?d=1`. A chat service loads a link
 * to preview it, so the question about a fetch would make that fetch before anyone had answered.
 */
export function unlinked(text: string): string {
  let [safe, from] = ['', 0]
  for (const { kind, text: address, index } of findAddresses(text)) {
    const end = index + address.length
    // With a path after it, a mail address is a URL that names its user.
    if (kind === 'mail' && !/[/?#]/.test(text.charAt(end))) continue
    safe += text.slice(from, index) + address.replace(/\.|:(?=[/\\])/g, '[$&]')
    from = end
  }
  // Markdown and HTML can spell a link in escapes.
  return (safe + text.slice(from)).replaceAll('](', '] (').replace(/&(?=#?\w+;)/g, '[&]')
}
