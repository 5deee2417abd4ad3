import { OTHER, skeletonOf } from './skeleton.ts'

/** Names of the tags by which a host, or Glovebox itself, speaks to the model, under the shape that is reported. */
const MARKER_NAMES = {
  'system-reminder': ['system reminder'],
  'system-instruction': ['system instruction'],
  'system-tag': ['system prompt', 'system message', 'system'],
  important: ['important'],
  envelope: ['external content', 'concealed text'],
} as const

export type TagShape = keyof typeof MARKER_NAMES

// No table of look-alikes is complete, so any character from outside ASCII may stand for a letter.
const spelling = (name: string): string =>
  `${name.replace(/./g, (char) => (char === ' ' ? `[-_.:\\s${OTHER}]{0,3}` : `[${char}${OTHER}]`))}s?`

/** Matches any marker's name in a skeleton. Confirm a match with `shapeOfName`. */
export const MARKER_NAME = Object.values(MARKER_NAMES).flat().map(spelling).join('|')

const SHAPES = Object.entries(MARKER_NAMES).map(
  ([shape, names]) => [shape as TagShape, new RegExp(`^(?:${names.map(spelling).join('|')})$`, 'i')] as const,
)

/** The shape that a name from a skeleton spells. A name that is mostly wild cards is a word in another script. */
export function shapeOfName(name: string): TagShape | undefined {
  if (name.split(OTHER).length - 1 > name.length / 3) return undefined
  return SHAPES.find(([, pattern]) => pattern.test(name))?.[0]
}

/** Whether an element's name spells a marker. An HTML parser would swallow its tags as those of an unknown element. */
export const isMarkerTag = (name: string): boolean => name.length >= 6 && shapeOfName(skeletonOf(name)) !== undefined
