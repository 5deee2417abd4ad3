import type { AdmittedPart, Part } from '../../../guard/api.ts'
import { isFields, LongInteger, mapFields } from '../wire/json.ts'

/** A place in a message that is filled in once the guard has answered. */
export class Slot {
  readonly #standIn: unknown
  readonly fill: (parts: AdmittedPart[], cleaned: unknown) => unknown

  /** `standIn` is what the guard sees here. `fill` gets the admitted parts, and what became of the stand-in. */
  constructor(standIn: unknown, fill: Slot['fill']) {
    this.#standIn = standIn
    this.fill = fill
  }

  toJSON(): unknown {
    return this.#standIn
  }
}

/** What has been lifted out of one message: texts that get an envelope each, and media that nobody reads. */
export class Lifted {
  readonly parts: Part[] = []
  readonly unread = new Set<string>()
  readonly #untyped = new Map<unknown, number>()
  readonly #media = new Set<string>()

  /** Servers often send one text twice, as a block and in `structuredContent`. It is scanned once. */
  part(part: Part, shape: (admitted: AdmittedPart) => unknown = ({ text }) => text): Slot {
    const index = (part.type === undefined ? this.#untyped.get(part.value) : undefined) ?? this.parts.push(part) - 1
    if (part.type === undefined) this.#untyped.set(part.value, index)
    return new Slot('', (parts) => shape(parts[index] as AdmittedPart))
  }

  hasText(text: string): boolean {
    return this.#untyped.has(text)
  }

  media(base64: string, type: string): Slot {
    this.unread.add(type)
    this.#media.add(base64)
    return kept(base64)
  }

  hasMedia(base64: string): boolean {
    return this.#media.has(base64)
  }
}

/** A value that is no text for a model, and must arrive exactly as it was sent. */
export const kept = (value: unknown): Slot => new Slot('', () => value)

/** Rebuilds a message from the guard's cleaned copy. Nothing comes from the original but through a slot. */
export function fill(template: unknown, cleaned: unknown, parts: AdmittedPart[]): unknown {
  if (template instanceof Slot) return template.fill(parts, cleaned)
  if (template instanceof LongInteger) return template
  if (Array.isArray(template) && Array.isArray(cleaned)) {
    return cleaned.map((item, index) => fill(template[index], item, parts))
  }
  if (!isFields(template) || !isFields(cleaned)) return cleaned
  // Cleaning may have changed a key. Such fields keep their order.
  let renamed: string[] | undefined
  return mapFields(cleaned, (item, key) => {
    if (Object.hasOwn(template, key)) return fill(template[key], item, parts)
    renamed ??= Object.keys(template).filter((name) => template[name] !== undefined && !Object.hasOwn(cleaned, name))
    return fill(template[renamed.shift() ?? key], item, parts)
  })
}
