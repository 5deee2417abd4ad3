import { useEffect, useRef } from 'preact/hooks'

/** Calls the handler of a key that is pressed by itself, outside any field or dialog. */
export function useKeys(handlers: Record<string, () => void>): void {
  const latest = useRef(handlers)
  latest.current = handlers
  useEffect(() => {
    function pressed(event: KeyboardEvent): void {
      const key = event.key.toLowerCase()
      const { ctrlKey, metaKey, altKey, repeat, target } = event
      const isTyping = target instanceof Element && target.closest('input, textarea, select')
      if (ctrlKey || metaKey || altKey || repeat || isTyping || document.querySelector('dialog[open]')) return
      if (!Object.hasOwn(latest.current, key)) return
      event.preventDefault()
      latest.current[key]?.()
    }
    addEventListener('keydown', pressed)
    return () => removeEventListener('keydown', pressed)
  }, [])
}
