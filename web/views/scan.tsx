import { useEffect, useRef, useState } from 'preact/hooks'
import type { ScanView } from '../../src/server/inbox/views.ts'
import { type Failure, send } from '../api.ts'
import type { Live } from '../live.ts'
import { Callout, Heading, Loaded, Panel } from '../parts/basics.tsx'
import { Findings, flaggedIn, Scroll, Unseen } from '../parts/evidence.tsx'
import { Icon } from '../parts/icon.tsx'
import { Prose, Text } from '../parts/text.tsx'
import { counted } from '../words.ts'

const TYPES = {
  '': 'Detect the format',
  'text/html': 'Web page',
  'message/rfc822': 'Mail',
  'text/markdown': 'Markdown',
  'application/json': 'JSON',
  'text/plain': 'Plain text',
}

const VERDICTS = {
  clean: { tone: 'good', icon: 'shield', title: 'Clean' },
  suspect: { tone: 'warn', icon: 'alert', title: 'Suspect' },
  quarantine: { tone: 'bad', icon: 'alert', title: 'Quarantine' },
} as const

function Result({ report, name }: { report: ScanView; name: string }) {
  const { trust, content, concealed, stripped, envelope, cut } = report
  const { title, ...look } = VERDICTS[trust]
  const visible = content || '(No visible text.)'
  return (
    <>
      <div role="status">
        <Callout {...look} title={<Text>{`${title}: ${name}`}</Text>}>
          <p>
            {counted(concealed.length, 'hidden passage')}, {counted(stripped.length, 'marker')} removed.
            {cut && ' All of it was examined, but only the start is shown and counted.'}
          </p>
          <Findings evidence={report} />
        </Callout>
      </div>
      <div class="columns sides">
        <Panel title="What you see">
          <Scroll label="What you see">
            <Prose text={visible} />
          </Scroll>
        </Panel>
        <Panel title="What the agent would have read">
          <Scroll label="What the agent would have read">
            <Unseen evidence={report} />
            <Prose text={visible} marks={flaggedIn(report)} />
          </Scroll>
        </Panel>
      </div>
      <details class="more">
        <summary>The envelope that Glovebox makes of it</summary>
        <p class="arguments mono prose">
          <Text>{envelope}</Text>
        </p>
      </details>
    </>
  )
}

/** What is copied from a drawn page hides its text only in the HTML. Source that was copied is wanted as it is. */
function markupIn(clipboard: DataTransfer): string {
  const isSource = /^\s*[<[{]|^mime-version:|^content-type:/im.test(clipboard.getData('text/plain').slice(0, 20_000))
  return isSource ? '' : clipboard.getData('text/html')
}

export function Scan() {
  const [scanned, setScanned] = useState<Live<ScanView> & { name: string }>()
  const [isOver, setOver] = useState(false)
  const running = useRef<AbortController>()
  const area = useRef<HTMLTextAreaElement>(null)
  const format = useRef<HTMLSelectElement>(null)

  async function scan(input: File | string, type = format.current?.value ?? ''): Promise<void> {
    running.current?.abort()
    running.current = new AbortController()
    const { signal } = running.current
    const isFile = input instanceof File
    const name = isFile ? input.name : 'pasted text'
    const query = new URLSearchParams(isFile ? { name, type: input.type } : { type })
    setScanned({ name })
    const outcome = await send(`/api/scan?${query}`, { method: 'POST', body: input, signal }).then(
      (text) => ({ data: JSON.parse(text) }),
      (failure: Failure) => ({ failure }),
    )
    if (!signal.aborted) setScanned({ name, ...outcome })
  }

  /** Takes over a paste or a drop, unless it is plain text going into the field. */
  function receive(event: Event, data: DataTransfer | null): void {
    const field = area.current
    if (!data || !field) return
    const [file] = data.files
    const isEditing = event.target === field && field.value !== '' && !file
    if (isEditing) return
    event.preventDefault()
    const markup = markupIn(data)
    field.value = file ? '' : markup || data.getData('text/plain')
    if (file || field.value) void scan(file ?? field.value, markup ? 'text/html' : undefined)
  }

  useEffect(() => {
    const left = new AbortController()
    const on = <Name extends keyof DocumentEventMap>(name: Name, handle: (event: DocumentEventMap[Name]) => void) =>
      document.addEventListener(name, handle, { signal: left.signal })
    on('paste', (event) => receive(event, event.clipboardData))
    on('dragover', () => setOver(true))
    on('dragleave', ({ relatedTarget }) => relatedTarget ?? setOver(false))
    on('drop', (event) => {
      setOver(false)
      receive(event, event.dataTransfer)
    })
    return () => {
      left.abort()
      running.current?.abort()
    }
  }, [])

  function chosen(picker: HTMLInputElement): void {
    const [file] = picker.files ?? []
    if (file) void scan(file)
    picker.value = ''
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    void scan(area.current?.value ?? '')
  }

  return (
    <>
      <Heading title="Scan" lead="See what a page, mail or PDF says to an agent and not to you. Nothing is stored." />
      <form class={isOver ? 'panel dropzone over' : 'panel dropzone'} onSubmit={submit}>
        <textarea
          ref={area}
          class="mono"
          rows={scanned ? 5 : 10}
          aria-label="Text to scan"
          placeholder="Paste a page or a mail here, or drop a file anywhere."
          spellcheck={false}
          required
        />
        <div class="buttons">
          <label class="button">
            <Icon name="upload" />
            Choose a file
            <input type="file" class="unseen" onChange={({ currentTarget }) => chosen(currentTarget)} />
          </label>
          <select ref={format} aria-label="Format of the text">
            {Object.entries(TYPES).map(([type, label]) => (
              <option value={type}>{label}</option>
            ))}
          </select>
          <button type="submit" class="primary">
            Scan
          </button>
        </div>
      </form>
      {scanned && <Loaded from={scanned}>{(report) => <Result report={report} name={scanned.name} />}</Loaded>}
    </>
  )
}
