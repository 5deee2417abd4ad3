const PART = /«([^»]*)»/g

/** A template with each «part» repeated. In a part, № is the number of the repeat. */
export const repeated = (template: string, count: number): string =>
  template.replace(PART, (_, part: string) =>
    part.includes('№')
      ? Array.from({ length: count }, (_, at) => part.replaceAll('№', String(at))).join('')
      : part.repeat(count),
  )

/** The same, grown to about so many bytes. */
export function grown(template: string, bytes: number): string {
  const widest = template.replaceAll('№', String(bytes))
  const step = Buffer.byteLength(repeated(widest, 1)) - Buffer.byteLength(repeated(widest, 0))
  return repeated(template, Math.floor(bytes / step))
}
