import {
  areaScale,
  type Box,
  filled,
  IDENTITY,
  type Matrix,
  multiply,
  type Region,
  region,
  stroked,
} from './geometry.ts'
import {
  BLACK,
  brightness,
  Canvas,
  type Colour,
  colourOf,
  composite,
  difference,
  type Ink,
  type Paint,
} from './paint.ts'
import { type Picture, sampler } from './picture.ts'
import { type Font, type Glyph, setWords, type TextState, type Word } from './words.ts'

export interface DrawnWord extends Word {
  order: number
  /** The fill, the outline, both, or neither in an invisible render mode. */
  inks: Ink[]
  switchedOff: boolean
}

/** What the operators refer to. */
export interface Resources {
  /** The name of an operator's number. */
  nameOf(operator: number): string | undefined
  /** A font, a picture or a shading, by its id. */
  object(id: string): unknown
  layerIsOn(layer: unknown): boolean
}

interface State extends TextState, Pick<Ink, 'blend' | 'clip' | 'mask'> {
  ctm: Matrix
  fill: Colour | undefined
  stroke: Colour | undefined
  fillAlpha: number
  strokeAlpha: number
  lineWidth: number
  /** Words whose outlines are the clipping path. What is painted then shows as those words, and nowhere else. */
  stencil: DrawnWord[] | undefined
  /** What enclosing transparency groups do to all that they hold. */
  group: Pick<Ink, 'alpha' | 'blend' | 'mask'>
}

interface Group {
  matrix: Matrix | null
  bbox: Box | null
  smask?: { subtype: string; backdrop?: string; transferMap?: Uint8Array } | null
}

const UNIT_SQUARE: Box = [0, 0, 1, 1]
/** A thinner line can neither cover text nor be its background. */
const THINNEST_BAND = 2
/** The width of a letter's stem, in ems. */
const STEM = 0.08

const OPAQUE = { alpha: 1, blend: 'source-over', mask: undefined }
const INITIAL_PAINT = { fill: BLACK, stroke: BLACK, fillAlpha: 1, strokeAlpha: 1, lineWidth: 1, blend: 'source-over' }
const INITIAL_TEXT = {
  font: {},
  fontSize: 0,
  charSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
  renderMode: 0,
}

const initialState = (ctm: Matrix): State => ({
  ctm,
  ...INITIAL_PAINT,
  ...INITIAL_TEXT,
  group: OPAQUE,
  clip: undefined,
  mask: undefined,
  stencil: undefined,
})

/** Follows a page's operators as a renderer would, keeping what is drawn where instead of pixels. */
class Drawing {
  readonly words: DrawnWord[] = []
  canvas: Canvas
  #state: State
  #order = 0
  #text = IDENTITY
  #line = IDENTITY
  #afterSpace = false
  #pendingClip: 'nonzero' | 'evenodd' | undefined
  #newMask: Ink['mask']
  readonly #saved: State[] = []
  readonly #outerCanvases: Canvas[] = []
  /** For each open marked-content sequence, whether it or one around it is a layer that is off. */
  readonly #layersOff: boolean[] = []
  readonly #page: Matrix
  readonly #resources: Resources

  constructor(box: Box, page: Matrix, resources: Resources) {
    this.canvas = new Canvas(box)
    this.#state = initialState(page)
    this.#page = page
    this.#resources = resources
  }

  /** By pdf.js's names. An operator that is not here changes nothing about what can be read. */
  readonly operators = {
    save: () => this.#saved.push({ ...this.#state }),
    restore: () => this.#set(this.#saved.pop()),
    transform: (...m: Matrix) => this.#set({ ctm: multiply(this.#state.ctm, m) }),
    setLineWidth: (lineWidth: number) => this.#set({ lineWidth }),
    setFillRGBColor: (hex: string) => this.#set({ fill: colourOf(hex) }),
    setStrokeRGBColor: (hex: string) => this.#set({ stroke: colourOf(hex) }),
    setFillColorN: (kind: string, id: string) => this.#set({ fill: kind === 'Shading' ? this.#flat(id) : undefined }),
    setStrokeColorN: (kind: string, id: string) =>
      this.#set({ stroke: kind === 'Shading' ? this.#flat(id) : undefined }),
    setGState: (entries: [string, never][]) => {
      for (const [key, value] of entries) {
        if (key === 'Font') this.operators.setFont(value[0], value[1])
        else if (key === 'SMask') this.#set({ mask: value ? this.#newMask : undefined })
        else if (key === 'BM') this.#set({ blend: value })
        else if (key === 'LW') this.#set({ lineWidth: value })
        else if (key === 'ca') this.#set({ fillAlpha: Math.min(1, Math.max(0, value)) })
        else if (key === 'CA') this.#set({ strokeAlpha: Math.min(1, Math.max(0, value)) })
      }
    },

    clip: () => (this.#pendingClip = 'nonzero'),
    eoClip: () => (this.#pendingClip = 'evenodd'),
    constructPath: (operator: number, [path]: [ArrayLike<number> | null], bounds: Box | null) => {
      const { ctm, lineWidth } = this.#state
      const name = this.#resources.nameOf(operator) ?? ''
      if (path && bounds) {
        if (/fill/i.test(name)) this.#paint(filled(ctm, path, bounds, /^eo|EO/.test(name)), this.#ink('fill'))
        if (/stroke/i.test(name) && this.#onPage(lineWidth) >= THINNEST_BAND) {
          this.#paint(stroked(ctm, path, bounds, lineWidth), this.#ink('stroke'))
        }
        if (this.#pendingClip) this.#clipTo(filled(ctm, path, bounds, this.#pendingClip === 'evenodd'))
      }
      this.#pendingClip = undefined
    },
    shadingFill: (id: string) =>
      this.#paint(region(IDENTITY, this.canvas.box), { ...this.#ink('fill'), colour: this.#flat(id) }),
    paintSolidColorImageMask: () => this.#paint(region(this.#state.ctm, UNIT_SQUARE), this.#ink('fill')),
    paintImageXObject: (id: string) => this.operators.paintInlineImageXObject(this.#resources.object(id) as Picture),
    paintImageMaskXObject: ({ data }: { data: string }) => this.operators.paintImageXObject(data),
    paintInlineImageXObject: (picture: Picture | null) => {
      const { ctm, fill } = this.#state
      this.#paint(region(ctm, UNIT_SQUARE), this.#ink('fill'), sampler(picture, ctm, fill))
    },

    beginText: () => this.operators.setTextMatrix(IDENTITY),
    setTextMatrix: (m: Matrix) => (this.#text = this.#line = m),
    moveText: (x: number, y: number) => this.operators.setTextMatrix(multiply(this.#line, [1, 0, 0, 1, x, y])),
    setLeadingMoveText: (x: number, y: number) => {
      this.#set({ leading: -y })
      this.operators.moveText(x, y)
    },
    nextLine: () => this.operators.moveText(0, -this.#state.leading),
    setFont: (id: string, fontSize: number) =>
      this.#set({ font: (this.#resources.object(id) ?? {}) as Font, fontSize }),
    setCharSpacing: (charSpacing: number) => this.#set({ charSpacing }),
    setWordSpacing: (wordSpacing: number) => this.#set({ wordSpacing }),
    setHScale: (percent: number) => this.#set({ stretch: percent / 100 }),
    setLeading: (leading: number) => this.#set({ leading }),
    setTextRise: (rise: number) => this.#set({ rise }),
    setTextRenderingMode: (renderMode: number) => this.#set({ renderMode }),
    showText: (glyphs: (Glyph | number)[]) => this.#show(glyphs),

    beginMarkedContent: () => this.operators.beginMarkedContentProps('', null),
    beginMarkedContentProps: (tag: string, layer: unknown) =>
      void this.#layersOff.push(this.#switchedOff || (tag === 'OC' && !this.#resources.layerIsOn(layer))),
    endMarkedContent: () => this.#layersOff.pop(),
    paintFormXObjectBegin: (matrix: Matrix | null, bbox: Box | null) => {
      this.operators.save()
      this.operators.transform(...(matrix ?? IDENTITY))
      if (bbox) this.#clipTo(region(this.#state.ctm, bbox))
    },
    paintFormXObjectEnd: () => this.operators.restore(),
    beginGroup: (group: Group) => this.#beginGroup(group),
    endGroup: (group: Group) => this.#endGroup(group),
    beginAnnotation: (_: string, rect: Box, transform: Matrix, matrix: Matrix) => {
      this.#state = initialState(multiply(multiply(this.#page, transform), matrix))
      this.#layersOff.length = 0
      this.#clipTo(region(this.#page, rect))
    },
  }

  get #switchedOff(): boolean {
    return this.#layersOff.at(-1) ?? false
  }

  #set(changes: Partial<State> | undefined): void {
    Object.assign(this.#state, changes)
  }

  #onPage(length: number): number {
    return length * Math.sqrt(Math.abs(areaScale(this.#state.ctm)))
  }

  #clipTo(region: Region): void {
    this.#set({ clip: { region, outer: this.#state.clip } })
  }

  #ink(kind: 'fill' | 'stroke'): Ink {
    const state = this.#state
    const { group, blend, clip, mask } = state
    return {
      colour: state[kind],
      alpha: (kind === 'fill' ? state.fillAlpha : state.strokeAlpha) * group.alpha,
      blend: blend === 'source-over' ? group.blend : blend,
      clip,
      mask: mask ?? group.mask,
    }
  }

  /** A gradient's colour, if it has only one to speak of. */
  #flat(id: string): Colour | undefined {
    const [kind, , , stops = []] = (this.#resources.object(id) ?? []) as [string, unknown, unknown, [number, string][]]
    const colours = kind === 'RadialAxial' ? stops.flatMap(([, hex]) => (hex[0] === '#' ? [colourOf(hex)] : [])) : []
    return colours.every((colour) => difference(colour, colours[0] as Colour) < 0.05) ? colours[0] : undefined
  }

  #paint(region: Region, ink: Ink, pixelAt?: Paint['pixelAt']): void {
    const { stencil } = this.#state
    if (this.#switchedOff) return
    if (!stencil) this.canvas.add({ order: this.#order++, region, ink, pixelAt })
    else for (const word of stencil.splice(0)) word.inks = [...word.inks, pixelAt ? { ...ink, colour: undefined } : ink]
  }

  #show(glyphs: (Glyph | number)[]): void {
    const { words, moved, endsInSpace } = setWords(glyphs, this.#state, multiply(this.#state.ctm, this.#text))
    const { renderMode, lineWidth, strokeAlpha } = this.#state
    const outlineHidesFill = strokeAlpha === 1 && this.#onPage(lineWidth) >= (words[0]?.size ?? 0) * STEM
    // Table 106: fill, stroke, both, neither; then the same four with clipping.
    const both = outlineHidesFill ? (['stroke'] as const) : (['fill', 'stroke'] as const)
    const kinds = ([['fill'], ['stroke'], both, []] as const)[renderMode & 3] ?? []
    const drawn = { order: this.#order++, inks: kinds.map((kind) => this.#ink(kind)), switchedOff: this.#switchedOff }
    if (words[0] && this.#afterSpace) words[0].spaceBefore = true
    if (renderMode >= 4) this.#state.stencil ??= []
    for (const word of words) {
      this.words.push(Object.assign(word, drawn))
      if (renderMode >= 4) this.#state.stencil?.push(word as DrawnWord)
    }
    this.#afterSpace = endsInSpace || (this.#afterSpace && words.length === 0)
    this.#text = multiply(this.#text, [1, 0, 0, 1, ...moved])
  }

  #beginGroup({ matrix, bbox, smask }: Group): void {
    this.operators.save()
    const group = this.#ink('fill')
    if (smask) {
      this.#outerCanvases.push(this.canvas)
      this.canvas = new Canvas(this.canvas.box)
      this.#state = initialState(this.#state.ctm)
    } else this.#set({ group, fillAlpha: 1, strokeAlpha: 1, blend: 'source-over', mask: undefined })
    if (bbox) this.#clipTo(region(multiply(this.#state.ctm, matrix ?? IDENTITY), bbox))
  }

  /** A soft mask is drawn aside. How bright or how opaque it is at a point becomes the opacity of what follows. */
  #endGroup({ smask }: Group): void {
    this.operators.restore()
    if (!smask) return
    const drawn = this.canvas
    this.canvas = this.#outerCanvases.pop() as Canvas
    this.#newMask = (point) => {
      const paints = drawn.at(point)
      const [onBlack, onWhite] = ['#000000', '#ffffff'].map((hex) =>
        composite(colourOf(smask.backdrop ?? hex), paints, point),
      )
      if (!onBlack || !onWhite) return undefined
      const value = smask.subtype === 'Alpha' ? 1 - difference(onBlack, onWhite) : brightness(onBlack)
      return (smask.transferMap?.[Math.round(value * 255)] ?? value * 255) / 255
    }
  }
}

/** The words of a page and all else that it draws, in the coordinates that `page` maps into `box`. */
export function draw(list: { fnArray: number[]; argsArray: unknown[] }, box: Box, page: Matrix, resources: Resources) {
  const drawing = new Drawing(box, page, resources)
  const operators = drawing.operators as unknown as Record<string, ((...args: unknown[]) => void) | undefined>
  list.fnArray.forEach((operator, at) => {
    operators[resources.nameOf(operator) ?? '']?.(...((list.argsArray[at] ?? []) as unknown[]))
  })
  return { words: drawing.words, canvas: drawing.canvas }
}
