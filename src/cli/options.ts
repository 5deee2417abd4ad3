import { InvalidArgumentError } from 'commander'
import { GloveboxError } from '../errors.ts'

export const usage = (message: string, hint: string) => new GloveboxError('ERR_USAGE', message, { hint })

/** A parser for an option that may be repeated. */
export const each = (value: string, all: string[] = []): string[] => [...all, value]

/** A parser for an option whose value is a whole number within bounds. */
export const wholeNumber =
  (min: number, max = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN
    if (value >= min && value <= max) return value
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`
    throw new InvalidArgumentError(`Expected a whole number ${range}.`)
  }
