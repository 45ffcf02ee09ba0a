/** The shapes that stand for moments, on the timeline and in the context chart. */

import { sorted } from '../lib/collections.js'
import { count } from '../lib/format.js'
import type { Moment, MomentKind } from './moments.js'

const DIAMOND = 'm0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z'
const CROSS = 'm-3.5-3.5l7 7m0-7l-7 7'

/** In the order of drawing: each shape, relative to its centre, and the height of that centre. */
export const MARKERS: Record<MomentKind, { name: string; shape: string; y: number }> = {
  call: { name: 'tool call', shape: 'm-.75-3h1.5v6h-1.5z', y: 16 },
  error: { name: 'failed call', shape: 'm-1-6h2v12h-2z', y: 16 },
  compaction: { name: 'compaction', shape: 'm0-4l4.5 8h-9z', y: 23 },
  rebuild: { name: 'cache rebuild', shape: 'm0 4l4.5-8h-9z', y: 23 },
  restart: { name: 'restart', shape: 'm3-4v8l-7-4z', y: 23 },
  answer: { name: 'answer', shape: 'm-3.5-3.5h7v7h-7z', y: 16 },
  stop: { name: 'subtask ended', shape: 'm-1-5h2v10h-2z', y: 16 },
  vote: { name: 'vote', shape: 'm-4 0a4 4 0 1 0 8 0 4 4 0 1 0-8 0', y: 16 },
  skill: { name: 'skill', shape: DIAMOND, y: 8 },
  interrupt: { name: 'interrupt', shape: 'm-3.5-5h2.5v10h-2.5zm4.5 0h2.5v10h-2.5z', y: 16 },
  'api-error': { name: 'API error', shape: CROSS, y: 16 },
  winner: { name: 'winner', shape: 'm0-6l1.8 3.9 4.2.5-3.1 2.9.8 4.2-3.7-2.1-3.7 2.1.8-4.2-3.1-2.9 4.2-.5z', y: 8 },
}

/** A moment where it is drawn. Only a call's bar is wider than a point. */
export interface Placed {
  moment: Moment
  left: number
  right: number
  y: number
}

const NEAR_PX = 6

/**
 * What the pointer means: the nearest moment, and those of its kind that it hides. Where the pointer is on a marker, only
 * that kind counts, so what is drawn on top is what opens. Otherwise a marker wins over calls, which lie close together.
 */
export function pointedAt(event: MouseEvent, placed: readonly Placed[]): Moment[] {
  const box = (event.currentTarget as Element).getBoundingClientRect()
  const [x, y] = [event.clientX - box.left, event.clientY - box.top]
  const isDrawnHere = ({ moment }: Placed) => (event.target as Element).classList.contains(`mark-${moment.kind}`)
  const gapOf = ({ left, right }: Placed) => Math.max(left - x, x - right, 0)
  const near = placed.filter((one) => gapOf(one) <= NEAR_PX && Math.abs(one.y - y) <= 3 * NEAR_PX)
  const candidates = near.some(isDrawnHere) ? near.filter(isDrawnHere) : near
  const [best] = sorted(
    candidates,
    (one) => Math.hypot(gapOf(one), one.y - y) + (one.moment.kind === 'call' ? NEAR_PX : 0),
  )
  if (!best) return []
  const { kind } = best.moment
  const isHidden = (one: Placed) => one !== best && one.moment.kind === kind && Math.abs(one.left - best.left) < 2
  return [best, ...(kind === 'call' ? [] : near.filter(isHidden))].map(({ moment }) => moment)
}

const MOST_HIDDEN = 5

/** A tip's second line: the detail of the moment that opens, and the others that share its marker. */
export function detailOf([first, ...hidden]: readonly Moment[]): string | null {
  const titles = hidden.slice(0, MOST_HIDDEN).map(({ title }) => title)
  if (hidden.length > MOST_HIDDEN) titles.push(`${count(hidden.length - MOST_HIDDEN)} more`)
  return [first?.detail, titles.length > 0 && `Also here: ${titles.join('; ')}`].filter(Boolean).join('\n') || null
}

/** Names those of the markers that `has`. */
export function Legend({ has, class: more = '' }: { has: (kind: MomentKind) => boolean; class?: string }) {
  return (
    <ul class={`legend ${more}`} aria-label="Markers">
      {(Object.keys(MARKERS) as MomentKind[]).filter(has).map((kind) => (
        <li key={kind}>
          <svg width={12} height={14} aria-hidden="true">
            <path class={`mark-${kind}`} d={`M6 7${MARKERS[kind].shape}`} />
          </svg>
          {MARKERS[kind].name}
        </li>
      ))}
    </ul>
  )
}
