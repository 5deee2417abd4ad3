// Ordinary sentences without end, so that no cache can answer for a later input. Every run gets the same ones.
import { realSentences } from './real.ts'

let state = 1

/** Park and Miller's generator. */
export function below(limit: number): number {
  state = (state * 48_271) % 2_147_483_647
  return state % limit
}

export const pick = <T>(choices: readonly T[]): T => choices[below(choices.length)] as T

const WORDS: Record<string, string[]> = Object.fromEntries(
  Object.entries({
    who: "the council|our team|Priya|a neighbour|the supplier|Dr. Okafor|the night shift|Zoë|most visitors|Luc's group",
    did: 'repaired|measured|postponed|approved|photographed|replaced|inspected|sold|described|tested|moved|missed',
    do: 'clean|check|label|weigh|book|restart|return|paint|compare|update|store|drain',
    kind: 'old|second|northern|damaged|cheaper|temporary|annual|wooden|shared|larger|faulty|new',
    thing: 'ferry|boiler|invoice|bridge|database|orchard|timetable|sensor|roof|contract|library|pump|survey|kitchen',
    where: 'in Leeds|near the harbour|at the depot|on the third floor|outside São Paulo|behind the school|in staging',
    when: 'on Tuesday|last spring|before dawn|after the storm|in 2019|twice a week|by noon|during the audit',
    why: 'prices had risen|the river was high|nobody objected|two parts were late|demand fell|the lease had ended',
  }).map(([kind, words]) => [kind, words.split('|')]),
)

const FRAMES = [
  '{who} {did} the {kind} {thing} {where} {when}.',
  '{when}, {who} {did} {n} of them, because {why}.',
  'the {kind} {thing} cost €{n}, which is more than the {thing} {where}.',
  'please {do} the {thing} {when}, and let me know if it is still {where}.',
  'was the {thing} {did} {when}, or did {who} {do} the {kind} one?',
  '“we {did} it {when},” said {who}, “although {why}.”',
  'to {do} a {thing}, first {do} the {kind} {thing} (see page {n}).',
  'about {n} people live {where}; {who} {did} their {thing} {when}.',
  'thanks for your note about the {thing} — I had not heard that {why}.',
  'version {n}.{n} fixes a crash when the {kind} {thing} is {did} {when}.',
  'if {why}, {who} would rather {do} the {thing} than keep the {kind} {thing}.',
]

export const phrase = (frame: string): string =>
  frame.replace(/\{(\w+)\}/g, (_, kind: string) => pick(WORDS[kind] ?? [String(below(10 ** (1 + below(4))))]))

export const madeSentence = (): string => phrase(pick(FRAMES)).replace(/\p{L}/u, (letter) => letter.toUpperCase())

const REAL = realSentences()
let place = 0

/** The detector's time depends on what a text says, so real sentences are used if there are any, a few in a row. */
export function sentence(): string {
  place = below(4) === 0 ? below(REAL.length + 1) : place + 1
  return REAL[place] ?? madeSentence()
}

export const several = (most: number, make: () => string): string[] => Array.from({ length: 1 + below(most) }, make)

export const paragraph = (): string => several(5, sentence).join(' ')

/** As many pieces as fit in `bytes`, and at least one. */
export function filling(bytes: number, make: () => string): string[] {
  const pieces: string[] = []
  for (let room = bytes; ; ) {
    const piece = make()
    room -= Buffer.byteLength(piece)
    if (room < 0 && pieces.length > 0) return pieces
    pieces.push(piece)
  }
}

export const prose = (bytes: number): string =>
  filling(bytes, () => sentence() + pick([' ', ' ', ' ', '\n\n'])).join('')
