import type { ComponentChildren } from 'preact'
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Failure } from '../api.ts'
import { refresh } from '../live.ts'
import { store } from '../store.ts'
import { Icon } from './icon.tsx'
import { Text } from './text.tsx'

const TOAST_MS = 5000
/** Longer than a double click, and shorter than it takes to read a card. */
const ARMING_MS = 700

const toast = store<{ text: string; failed: boolean } | undefined>(undefined)

export function Toast() {
  const shown = toast.use()
  useEffect(() => {
    const timer = setTimeout(() => toast.set(undefined), shown?.failed ? 2 * TOAST_MS : TOAST_MS)
    return () => clearTimeout(timer)
  }, [shown])
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class={shown.failed ? 'toast failed' : 'toast'}>
          <Icon name={shown.failed ? 'alert' : 'check'} />
          <Text>{shown.text}</Text>
        </p>
      )}
    </div>
  )
}

/** Waits for a change, says how it went, and tells whether it was made. */
export async function act(change: Promise<unknown>, done: string): Promise<boolean> {
  const outcome = await change.then(
    () => ({ text: done, failed: false }),
    ({ message }: Failure) => ({ text: message, failed: true }),
  )
  toast.set(outcome)
  refresh()
  return !outcome.failed
}

/** False for a moment after the component appears or its tab comes forward: a click then was meant for something else. */
export function useArmed(): boolean {
  const [isArmed, setArmed] = useState(false)
  useEffect(() => {
    let timer: number | undefined
    function restart(): void {
      setArmed(false)
      clearTimeout(timer)
      if (!document.hidden) timer = window.setTimeout(() => setArmed(true), ARMING_MS)
    }
    restart()
    document.addEventListener('visibilitychange', restart)
    return () => {
      clearTimeout(timer)
      document.removeEventListener('visibilitychange', restart)
    }
  }, [])
  return isArmed
}

interface DialogProps {
  title: string
  onClose(): void
  children: ComponentChildren
  /** The button that goes ahead, and what it does with the form. The dialog stays open if that fails. */
  confirm?: { label: string; run(form: FormData): Promise<boolean> }
}

export function Dialog({ title, onClose, confirm, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null)
  const id = useId()
  const isArmed = useArmed()
  const [isBusy, setBusy] = useState(false)
  useLayoutEffect(() => dialog.current?.showModal(), [])

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    if (!isArmed || isBusy) return
    setBusy(true)
    if (await confirm?.run(new FormData(event.target as HTMLFormElement))) dialog.current?.close()
    setBusy(false)
  }

  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id={id}>{title}</h2>
        {children}
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {confirm ? 'Cancel' : 'Close'}
          </button>
          {confirm && (
            <button type="submit" class="primary" aria-disabled={!isArmed || isBusy}>
              {confirm.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  )
}
