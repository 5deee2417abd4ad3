const ring = 'M21 12a9 9 0 1 1-18 0a9 9 0 0 1 18 0'
const eye =
  'M2.5 12C5 7.5 8.3 5.5 12 5.5s7 2 9.5 6.5C19 16.5 15.7 18.5 12 18.5S5 16.5 2.5 12zM15 12a3 3 0 1 1-6 0a3 3 0 0 1 6 0'

/** Strokes on a grid of 24. */
const PATHS = {
  tray: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  layers: 'M12 3l9 5l-9 5l-9-5zM3 12.5l9 5l9-5M3 17l9 5l9-5',
  key: 'M12 15a4.5 4.5 0 1 1-9 0a4.5 4.5 0 0 1 9 0M11 12l9-8M16 7.5l3 3.5',
  receipt: 'M5 3h14v18l-3.5-2l-3.5 2l-3.5-2L5 21zM9 8h6M9 12h6',
  scan: 'M3 8V4h4M17 4h4v4M21 16v4h-4M7 20H3v-4M7 12h10',
  person: 'M16 8a4 4 0 1 1-8 0a4 4 0 0 1 8 0M4.5 21a7.5 6 0 0 1 15 0',
  page: 'M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6M9.5 17h4',
  send: 'M4 12h15M13 6l6 6l-6 6',
  back: 'M20 12H5M11 6l-6 6l6 6',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  cross: 'M6 6l12 12M18 6L6 18',
  chevron: 'M9 6l6 6l-6 6',
  alert: 'M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1',
  shield: 'M12 3l8 3v6c0 4.5-3.3 7.6-8 9c-4.7-1.4-8-4.5-8-9V6zM8.5 12l2.5 2.5l4.5-5',
  clock: `${ring}M12 7v5l3 2`,
  ask: `${ring}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.8v.1`,
  eye,
  hidden: `${eye}M4 4l16 16`,
  lock: 'M5 11h14v10H5zM8 11V7.5a4 4 0 0 1 8 0V11',
  upload: 'M12 16V4M7 9l5-5l5 5M4 16v4h16v-4',
  leave: 'M10 4H4v16h6M9 12h12M16.5 7.5L21 12l-4.5 4.5',
  keys: 'M2.5 6h19v12h-19zM6.5 10h.1M10.2 10h.1M13.8 10h.1M17.5 10h.1M8 14.5h8',
}

export type IconName = keyof typeof PATHS

export const Icon = ({ name }: { name: IconName }) => (
  <svg class={`icon ${name}-icon`} viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
)
