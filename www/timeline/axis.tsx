import { clock, duration, exactClock, monthAndDay } from '../lib/format.js'
import type { View } from './scale.js'

const STEPS_MS = [1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400].map(
  (seconds) => seconds * 1000,
)
const DAY_MS = 86_400_000
const LABEL_PX = 54
/** How much more room a label with seconds needs. */
const SECONDS_WIDER = 1.35

export interface Grid {
  ticks: { x: number; label: string }[]
  folds: { x: number; width: number; label: string }[]
}

/** Round times and folded gaps, as the axis labels them and every lane draws them. */
export function gridOf(view: View, width: number): Grid {
  const grid: Grid = { ticks: [], folds: [] }
  let day = monthAndDay(view.scale.timeAt(0))
  for (const { start, end, isIdle } of view.scale.stretches) {
    const [left, right] = [view.x(start, width), view.x(end, width)]
    if (right < 0 || left > width) continue
    if (isIdle) {
      const x = Math.max(left, 0)
      grid.folds.push({ x, width: Math.min(right, width) - x, label: `${duration(end - start)} idle` })
      continue
    }
    const msPerPx = (end - start) / (right - left)
    const leastMs = LABEL_PX * msPerPx
    const step =
      STEPS_MS.find((ms) => ms >= leastMs * (ms < 60_000 ? SECONDS_WIDER : 1)) ?? Math.ceil(leastMs / DAY_MS) * DAY_MS
    const offset = new Date(start).getTimezoneOffset() * 60_000
    const firstInView = start + Math.max(-left, 0) * msPerPx
    const times = []
    for (let time = Math.ceil((firstInView - offset) / step) * step + offset; time <= end; time += step) {
      if (view.x(time, width) > width) break
      times.push(time)
    }
    // A short stretch between folds may hold no round time, and would then not say when it was.
    if (times.length === 0) times.push((start + end) / 2)
    for (const time of times) {
      const x = view.x(time, width)
      if (x - (grid.ticks.at(-1)?.x ?? -Infinity) < LABEL_PX - 1) continue
      const isNewDay = monthAndDay(time) !== day
      day = monthAndDay(time)
      const hasSeconds = step < 60_000 && times.length > 1
      grid.ticks.push({ x, label: isNewDay || step >= DAY_MS ? day : (hasSeconds ? exactClock : clock)(time) })
    }
  }
  return grid
}

export function Axis({ grid, width }: { grid: Grid; width: number }) {
  return (
    <svg class="axis" width={width} height={28} role="img" aria-label="Timeline">
      {grid.folds.map((fold) => (
        <g key={fold.x}>
          <rect class="fold" x={fold.x} width={fold.width} height={28}>
            <title>{fold.label}</title>
          </rect>
          {fold.width > 7 && <path class="cut-mark" d={`M${fold.x + fold.width / 2 - 3.5} 25l3-7m1 7l3-7`} />}
        </g>
      ))}
      <path class="rule" d={grid.ticks.map(({ x }) => `M${Math.round(x) + 0.5} 22v6`).join('')} />
      {grid.ticks.map(
        ({ x, label }) =>
          x > label.length * 3 &&
          x < width - label.length * 3 && (
            <text key={x} x={x} y={17}>
              {label}
            </text>
          ),
      )}
    </svg>
  )
}
