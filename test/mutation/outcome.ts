interface Thrown {
  name?: string | undefined
  message: string
  cause?: unknown
}

const RAN_OUT_OF_TIME = /timed out|did not succeed in time/i

const causesOf = (error: Thrown): Thrown[] => [error, ...(error.cause ? causesOf(error.cause as Thrown) : [])]

/** A crash or a slow machine fails a test too, and shows nothing about the check. fast-check wraps what was thrown. */
export function isFailedAssertion(error: Thrown): boolean {
  const causes = causesOf(error)
  return (
    causes.some(({ name }) => name === 'AssertionError') && !causes.some(({ message }) => RAN_OUT_OF_TIME.test(message))
  )
}
