import { useEffect, useState } from 'preact/hooks'

/** One value that the whole page shares. */
export function store<T>(initial: T) {
  let value = initial
  const readers = new Set<(value: T) => void>()
  return {
    get: (): T => value,
    set(next: T): void {
      value = next
      for (const reader of readers) reader(next)
    },
    use(): T {
      const [, show] = useState(value)
      useEffect(() => {
        readers.add(show)
        show(value)
        return () => readers.delete(show)
      }, [])
      return value
    },
  }
}
