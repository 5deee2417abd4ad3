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
import { type MaskSettings, SoftMask } from './mask.ts'
import { type Brush, Canvas, CLEAR, FREE_TESTS, type Ink, type Paint, plain, UNKNOWN } from './paint.ts'
import { gradient, PROBES, type Shading, tiled } from './pattern.ts'
import { type Picture, sampler } from './picture.ts'
import { type Font, type Glyph, join, setWords, type TextState, type Word } from './words.ts'

export interface DrawnWord extends Word {
  /** How many shapes and pictures were drawn before it. */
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
  /** Maps the space of the page or form that is being drawn, to which its patterns are fixed. */
  base: Matrix
  fill: Brush
  stroke: Brush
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
  smask?: MaskSettings | null
}

interface Operators {
  fnArray: number[]
  argsArray: unknown[]
}

type Pattern =
  | ['Shading', id: string, matrix: Matrix | null]
  | ['TilingPattern', colour: string | null, tile: Operators, matrix: Matrix, bbox: Box, xStep: number, yStep: number]

const UNIT_SQUARE: Box = [0, 0, 1, 1]
/** A thinner line can neither cover text nor be its background. */
const THINNEST_BAND = 2
/** The width of a letter's stem, in ems. */
const STEM = 0.08
/** Each pattern within a pattern multiplies the work. A page with more is too costly to judge. */
const DEEPEST_TILE = 2

const OPAQUE = { alpha: 1, blend: 'source-over', mask: undefined }
const INITIAL_PAINT = {
  fill: plain('#000000'),
  stroke: plain('#000000'),
  fillAlpha: 1,
  strokeAlpha: 1,
  lineWidth: 1,
  blend: 'source-over',
}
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
  base: ctm,
  ...INITIAL_PAINT,
  ...INITIAL_TEXT,
  group: OPAQUE,
  clip: undefined,
  mask: undefined,
  stencil: undefined,
})

const isDrawnAlike = (a: DrawnWord, b: Omit<DrawnWord, keyof Word>): boolean =>
  a.order === b.order &&
  a.switchedOff === b.switchedOff &&
  a.inks.length === b.inks.length &&
  a.inks.every((ink, at) => Object.entries(ink).every(([key, value]) => b.inks[at]?.[key as keyof Ink] === value))

/** Follows a page's operators as a renderer would, keeping what is drawn where instead of pixels. */
class Drawing {
  readonly words: DrawnWord[] = []
  canvas: Canvas
  /** It has lines that are too fine to count as paint. Handwriting and hatching are made of them. */
  hasFineLines = false
  /** How many tiles it lies within. */
  #depth = 0
  #state: State
  #text = IDENTITY
  #line = IDENTITY
  #afterSpace = false
  #pendingClip: 'nonzero' | 'evenodd' | undefined
  #newMask: Ink['mask']
  readonly #saved: State[] = []
  readonly #outerCanvases: [canvas: Canvas, words: number][] = []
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

  follow({ fnArray, argsArray }: Operators): this {
    const operators = this.operators as unknown as Record<string, ((...args: unknown[]) => void) | undefined>
    fnArray.forEach((operator, at) => {
      operators[this.#resources.nameOf(operator) ?? '']?.(...((argsArray[at] ?? []) as unknown[]))
    })
    return this
  }

  /** By pdf.js's names. An operator that is not here changes nothing about what can be read. */
  readonly operators = {
    save: () => this.#saved.push({ ...this.#state }),
    restore: () => this.#set(this.#saved.pop()),
    transform: (...m: Matrix) => this.#set({ ctm: multiply(this.#state.ctm, m) }),
    setLineWidth: (lineWidth: number) => this.#set({ lineWidth }),
    setFillRGBColor: (hex: string) => this.#set({ fill: plain(hex) }),
    setStrokeRGBColor: (hex: string) => this.#set({ stroke: plain(hex) }),
    setFillTransparent: () => this.#set({ fill: () => CLEAR }),
    setStrokeTransparent: () => this.#set({ stroke: () => CLEAR }),
    setFillColorN: (...pattern: Pattern) => this.#set({ fill: this.#brushOf(pattern) }),
    setStrokeColorN: (...pattern: Pattern) => this.#set({ stroke: this.#brushOf(pattern) }),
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
        if (/stroke/i.test(name)) {
          if (this.#onPage(lineWidth) < THINNEST_BAND) this.hasFineLines = true
          else this.#paint(stroked(ctm, path, bounds, lineWidth), this.#ink('stroke'))
        }
        if (this.#pendingClip) this.#clipTo(filled(ctm, path, bounds, this.#pendingClip === 'evenodd'))
      }
      this.#pendingClip = undefined
    },
    shadingFill: (id: string) =>
      this.#paint(region(IDENTITY, this.canvas.box), {
        ...this.#ink('fill'),
        brush: this.#gradient(id, this.#state.ctm),
      }),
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
      this.#set({ base: this.#state.ctm })
      if (bbox) this.#clipTo(region(this.#state.ctm, bbox))
    },
    paintFormXObjectEnd: () => this.operators.restore(),
    beginGroup: (group: Group) => this.#beginGroup(group),
    endGroup: (group: Group) => this.#endGroup(group),
    beginAnnotation: (_: string, rect: Box, transform: Matrix, matrix: Matrix) => {
      this.#state = initialState(multiply(multiply(this.#page, transform), matrix))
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
      brush: state[kind],
      alpha: (kind === 'fill' ? state.fillAlpha : state.strokeAlpha) * group.alpha,
      blend: blend === 'source-over' ? group.blend : blend,
      clip,
      mask: mask ?? group.mask,
    }
  }

  #gradient(id: string, m: Matrix): Brush {
    return gradient(this.#resources.object(id) as Shading | undefined, m)
  }

  /** Most patterns lie under no text, so a tile is drawn on first use. */
  #brushOf(pattern: Pattern): Brush {
    const { base } = this.#state
    if (pattern[0] === 'Shading') return this.#gradient(pattern[1], multiply(base, pattern[2] ?? IDENTITY))
    const [, colour, operators, matrix, bbox, xStep, yStep] = pattern
    const drawTile = () => {
      const drawing = new Drawing(bbox, IDENTITY, this.#resources)
      drawing.#depth = this.#depth + 1
      if (drawing.#depth > DEEPEST_TILE) {
        drawing.canvas.tests = Number.POSITIVE_INFINITY
        return drawing
      }
      if (colour) drawing.#set({ fill: plain(colour), stroke: plain(colour) })
      return drawing.follow(operators)
    }
    let tile: Drawing | undefined
    const dabAt: Brush = (point) => {
      tile ??= drawTile()
      const dab = tile.hasFineLines || tile.words.length > 0 ? UNKNOWN : tile.canvas.dabAt(point)
      // A tile's shapes cost what they would on the page.
      this.canvas.tests += tile.canvas.tests / PROBES
      tile.canvas.tests = 0
      return dab
    }
    return tiled(dabAt, multiply(base, matrix), bbox, [xStep, yStep])
  }

  #paint(region: Region, ink: Ink, pixelAt?: Paint['pixelAt']): void {
    const { stencil } = this.#state
    if (this.#switchedOff) return
    const paint = { order: this.canvas.paints.length, region, ink, pixelAt }
    if (ink.mask instanceof SoftMask && this.canvas.tests <= FREE_TESTS) {
      this.canvas.tests += ink.mask.cost
      ink.mask.letThrough(paint)
    }
    if (!stencil) this.canvas.add(paint)
    else
      for (const word of stencil.splice(0)) word.inks = [...word.inks, pixelAt ? { ...ink, brush: () => UNKNOWN } : ink]
  }

  #show(glyphs: (Glyph | number)[]): void {
    const { words, moved, endsInSpace } = setWords(glyphs, this.#state, multiply(this.#state.ctm, this.#text))
    const { renderMode, lineWidth, strokeAlpha } = this.#state
    const outlineHidesFill = strokeAlpha === 1 && this.#onPage(lineWidth) >= (words[0]?.size ?? 0) * STEM
    // Table 106: fill, stroke, both, neither; then the same four with clipping.
    const both = outlineHidesFill ? (['stroke'] as const) : (['fill', 'stroke'] as const)
    const kinds = ([['fill'], ['stroke'], both, []] as const)[renderMode & 3] ?? []
    const drawn = {
      order: this.canvas.paints.length,
      inks: kinds.map((kind) => this.#ink(kind)),
      switchedOff: this.#switchedOff,
    }
    if (words[0] && this.#afterSpace) words[0].spaceBefore = true
    this.#afterSpace = endsInSpace || (this.#afterSpace && words.length === 0)
    const last = this.words.at(-1)
    if (renderMode >= 4) this.#state.stencil ??= []
    else if (last && words[0] && isDrawnAlike(last, drawn) && join(last, words[0])) words.shift()
    for (const word of words) {
      this.words.push(Object.assign(word, drawn))
      if (renderMode >= 4) this.#state.stencil?.push(word as DrawnWord)
    }
    this.#text = multiply(this.#text, [1, 0, 0, 1, ...moved])
  }

  #beginGroup({ matrix, bbox, smask }: Group): void {
    this.operators.save()
    const group = this.#ink('fill')
    if (smask) {
      this.#outerCanvases.push([this.canvas, this.words.length])
      this.canvas = new Canvas(this.canvas.box)
      this.#state = initialState(this.#state.ctm)
    } else this.#set({ group, fillAlpha: 1, strokeAlpha: 1, blend: 'source-over', mask: undefined })
    if (bbox) this.#clipTo(region(multiply(this.#state.ctm, matrix ?? IDENTITY), bbox))
  }

  #endGroup({ smask }: Group): void {
    this.operators.restore()
    if (!smask) return
    const [outer, words] = this.#outerCanvases.pop() as [Canvas, number]
    this.#newMask = new SoftMask(smask, this.canvas, this.words.slice(words))
    this.canvas = outer
  }
}

/** The words of a page and all else that it draws, in the coordinates that `page` maps into `box`. */
export const draw = (list: Operators, box: Box, page: Matrix, resources: Resources) =>
  new Drawing(box, page, resources).follow(list)
