import { classes } from '../lib/format.js'

const RING = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z'

/** Strokes on a grid of 16. */
const PATHS = {
  chevron: 'M6 4l4 4-4 4',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3.5 8.5l3 3 6-7',
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  arrow: 'M3 8h10M9 4l4 4-4 4',
  top: 'M8 13V6M5 9l3-3 3 3M4 3h8',
  bottom: 'M8 3v7M5 7l3 3 3-3M4 13h8',
  expand: 'M9.5 3H13v3.5M6.5 13H3V9.5M13 3L9 7M3 13l4-4',
  shrink: 'M13 7H9V3M3 9h4v4M9 7l4.5-4.5M7 9l-4.5 4.5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3',
  filter: 'M2.5 4h11M4.5 8h7M6.5 12h3',
  folder: 'M2 4a1 1 0 0 1 1-1h3l1.5 2H13a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z',
  share: 'M8 10V2.5M5 5l3-3 3 3M3 8.5V13h10V8.5',
  settings: 'M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3v4M5.5 9v4',
  lock: 'M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3',
  kept: 'M2 3h12v3H2zM3 6v7h10V6M6.5 8.8h3',
  refresh: 'M13 8a5 5 0 1 1-1.7-3.8M12 1.8v3H9',
  error: `${RING}M6 6l4 4M10 6l-4 4`,
  warning: 'M8 2.5l6.2 10.7H1.8zM8 6.7v2.7M8 11.3v.01',
  info: `${RING}M8 7.5V11M8 5.2v.01`,
  completed: `${RING}M5.5 8.2l1.8 1.8 3.2-3.8`,
  interrupted: `${RING}M6.5 6v4M9.5 6v4`,
  unfinished: 'M8 2a6 6 0 0 1 0 12M5.2 2.7v.01M3 4.7v.01M2 8v.01M3 11.3v.01M5.2 13.3v.01',
  running: `${RING}M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z`,
  pending: RING,
  winner: 'M8 2l1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z',
  invoked: 'M9 2L3.5 9H8l-1 5 5.5-7H8z',
  preloaded: 'M4.5 2.5h7v11L8 11l-3.5 2.5z',
  typed: 'M10.5 2.5l-5 11',
  injected: 'M8 2v7M5 6l3 3 3-3M3 10v3h10v-3',
  forked: 'M4.5 2.5v11M4.5 10c0-4 7-1.5 7-6.5',
  read: 'M8 4.5C6.5 3 4 3 2 3.5v8.5c2-.5 4.5-.5 6 1 1.5-1.5 4-1.5 6-1V3.5C12 3 9.5 3 8 4.5zV13',
}

export type IconName = keyof typeof PATHS

/** Without a `label` it is decoration. */
export function Icon({ name, label, tone }: { name: IconName; label?: string; tone?: string }) {
  return (
    <svg class={classes('icon', `icon-${name}`, tone)} viewBox="0 0 16 16" role="img" aria-hidden={!label}>
      <title>{label}</title>
      <path d={PATHS[name]} />
    </svg>
  )
}
