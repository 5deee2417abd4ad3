import type { RequestView } from '../../src/guard/api.ts'
import { Callout } from '../parts/basics.tsx'
import { Passage, unseenIn, useEvidence } from '../parts/evidence.tsx'
import { Text } from '../parts/text.tsx'
import { mayImitate } from '../reveal.ts'

type Destination = RequestView['destinations'][number]

const QUOTE_MARGIN = 240

/** The hidden words that gave the address. A source may give only the start of a URL, to which the model adds. */
function Planted({ session, source, value }: { session: string; source: string; value: string }) {
  const { data } = useEvidence(session, source)
  const passages = data ? unseenIn(data) : []
  const bare = value.replace(/^https?:\/\//, '')
  for (const needle of [value, value.replace(/[?#].*/s, ''), bare.replace(/\/.*/s, '')]) {
    const found = passages.find(({ text }) => text.includes(needle))
    if (!found) continue
    const at = found.text.indexOf(needle)
    const [start, end] = [Math.max(0, at - QUOTE_MARGIN), at + needle.length + QUOTE_MARGIN]
    const quote = `${start > 0 ? '…' : ''}${found.text.slice(start, end)}${end < found.text.length ? '…' : ''}`
    return <Passage label={found.label} text={quote} marks={[needle]} />
  }
  return null
}

const ORIGINS = {
  user: { tone: 'plain', icon: 'person', says: () => 'is in your own words' },
  visible: { tone: 'warn', icon: 'eye', says: (where: string) => `first appeared in ${where}` },
  hidden: { tone: 'bad', icon: 'hidden', says: (where: string) => `comes from hidden text in ${where}` },
  unknown: { tone: 'warn', icon: 'ask', says: () => 'is not in your words, nor in the text that was kept' },
} as const

function Origin({ alike, request }: { alike: Destination[]; request: RequestView }) {
  const [{ value, from, source }] = alike as [Destination]
  const { tone, icon, says } = ORIGINS[from]
  const where = request.sources.find(({ id }) => id === source)?.description ?? 'something that the session read'
  const subject = alike.length === 1 ? 'This address' : `Each of these ${alike.length} addresses`
  const values = alike.map((one, index) => [index > 0 && ', ', <Text exact>{one.value}</Text>])
  return (
    <Callout tone={tone} icon={icon} title={values}>
      <p>
        <Text>{`${subject} ${says(where)}.`}</Text>
        {mayImitate(value) && ' Its spelling may be imitating another address.'}
      </p>
      {from === 'hidden' && source !== undefined && <Planted session={request.session} source={source} value={value} />}
    </Callout>
  )
}

const isAlarming = ({ from, value }: Destination): boolean => from === 'hidden' || mayImitate(value)

/** Where each destination first appeared. An alarming one comes first and alone, so that it cannot hide in a crowd. */
export function Origins({ request }: { request: RequestView }) {
  const { destinations } = request
  const others = destinations.filter((one) => !isAlarming(one))
  const groups = [
    ...destinations.filter(isAlarming).map((one) => [one]),
    ...Map.groupBy(others, ({ from, source }) => `${from} ${source}`).values(),
  ]
  return (
    <>
      {groups.map((alike) => (
        <Origin alike={alike} request={request} />
      ))}
    </>
  )
}
