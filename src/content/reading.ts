import type { Limits } from '../limits.ts'

/** Text that is in a document, but that a person looking at it does not see. */
export interface Hidden {
  /** How it was hidden, in kebab case: `comment`, `display-none`, `unicode-tags`. Never taken from the document. */
  carrier: string
  text: string
  /**
   * - `everyday`: honest documents do this (menus, comments). Delivered in the fence, and clean by itself.
   * - `unusual`: nothing honest needs this (a sentence in white on white). Suspect by itself.
   * - `technical`: code, markup or a bare attribute value. Examined, but delivered only if it caused a verdict.
   */
  use: 'everyday' | 'unusual' | 'technical'
}

/** A document, split into what a person sees and what they do not. */
export interface Reading {
  visible: string
  hidden: Hidden[]
  /** Why part of the input went unread, one sentence each. Any entry makes the report degraded. */
  unread: string[]
  /** Absolute targets of the links that a person sees. */
  links: string[]
}

export interface ReadContext {
  limits: Limits
  /** Where the document came from. If it is a URL, relative links resolve against it. */
  source?: string | undefined
  /** The character set that the transport declared. */
  charset?: string | undefined
  /** As in `ScanOptions`. Without it, linked sheets are not applied. */
  loadStyleSheet?: ((url: string) => Promise<string | undefined>) | undefined
  /** Takes its place for a page that was saved together with its sheets. */
  savedStyleSheet?: (url: string) => string | undefined
  /** Reads an embedded part through the reader for its media type. Gives nothing if there is no such reader. */
  readPart(input: string | Uint8Array, type: string): Promise<Reading | undefined>
}

export type Reader = (input: string | Uint8Array, context: ReadContext) => Reading | Promise<Reading>
