import { isFields, mapFields } from '../wire/json.ts'
import { Place } from './output-schema.ts'
import { kept, type Lifted, Slot } from './template.ts'

/** Past this many, strings are cleaned but get no envelope of their own, which would crowd out the data. */
const MAX_ENVELOPES = 200

/** Four words, or a run of a script that is written without spaces. Names, ids and handles are passed back as is. */
const PROSE = /\S\s+\S+\s+\S+\s+\S|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{12}/u
const PROSE_SAMPLE = 1_000

/** With its hidden text taken out, a string no longer meets the tool's `outputSchema`. */
export class Misfit extends Error {}

function refit(original: string, cleaned: unknown, place: Place): string {
  const fitted = cleaned === original ? original : place.fit(String(cleaned))
  if (fitted === undefined) throw new Misfit()
  return fitted
}

function liftString(text: string, place: Place, lifted: Lifted): Slot {
  if (lifted.hasMedia(text)) return kept(text)
  const isProse = () => lifted.parts.length < MAX_ENVELOPES && PROSE.test(text.slice(0, PROSE_SAMPLE))
  if (!place.takesFreeText || !(lifted.hasText(text) || isProse())) {
    return new Slot(text, (_parts, cleaned) => refit(text, cleaned, place))
  }
  return lifted.part({ value: text }, (admitted) => place.fit(admitted.text) ?? refit(text, admitted.value, place))
}

/** Some hosts show the model `structuredContent` alone, so its prose gets envelopes wherever the schema has room. */
export function liftStructured(content: unknown, outputSchema: unknown, lifted: Lifted): unknown {
  const lift = (value: unknown, place: Place): unknown => {
    if (typeof value === 'string') return liftString(value, place, lifted)
    if (Array.isArray(value)) return value.map((item, index) => lift(item, place.child(index)))
    return isFields(value) ? mapFields(value, (item, key) => lift(item, place.child(key))) : value
  }
  return lift(content, new Place(outputSchema))
}
