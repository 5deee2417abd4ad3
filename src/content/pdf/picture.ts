import { type Matrix, type Point, unapply } from './geometry.ts'
import { BLACK, type Brush, CLEAR, type Dab, mix, WHITE } from './paint.ts'

/** A decoded picture, as pdf.js gives it. `kind` is 1 for one bit a pixel, 2 for RGB, 3 for RGBA; a stencil has none. */
export interface Picture {
  width: number
  height: number
  kind?: number
  data?: Uint8Array | null
}

/** Reads a picture that `m` maps onto the page. A stencil lets `stencilInk` through where its bits are 0. */
export function sampler(picture: Picture | null, m: Matrix, stencilInk: Brush) {
  return (point: Point): Dab | undefined => {
    if (!picture?.data) return undefined
    const { width, height, kind, data } = picture
    const [u, v] = unapply(m, point)
    const x = Math.max(0, Math.min(width - 1, Math.floor(u * width)))
    const y = Math.max(0, Math.min(height - 1, Math.floor((1 - v) * height)))
    if (kind === 2 || kind === 3) {
      const at = (y * width + x) * (kind + 1)
      return {
        colour: mix((channel) => (data[at + channel] ?? 0) / 255),
        alpha: kind === 3 ? (data[at + 3] ?? 0) / 255 : 1,
      }
    }
    const bit = ((data[y * Math.ceil(width / 8) + (x >> 3)] ?? 0) >> (7 - (x & 7))) & 1
    return kind === 1 ? { colour: bit ? WHITE : BLACK, alpha: 1 } : bit ? CLEAR : stencilInk(point)
  }
}
