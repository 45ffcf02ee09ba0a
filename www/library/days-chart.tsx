import type { TargetedKeyboardEvent } from 'preact'
import { useState } from 'preact/hooks'
import type { DayCost } from 'sidetrace'
import { largest } from '../lib/collections.js'
import { date, dollars } from '../lib/format.js'
import { here, navigate } from '../state/route.js'

const DAY_MS = 86_400_000
/** Fewer days than this would make slabs of the bars. */
const LEAST_SLOTS = 14

/** Cost by day. A bar filters the library to its day. */
export function DaysChart({ days }: { days: readonly DayCost[] }) {
  const [pointed, setPointed] = useState<DayCost>()
  const last = days.at(-1)
  const lastMs = Date.parse(last?.day ?? '2000-01-01')
  const daysBack = (day: string) => Math.round((lastMs - Date.parse(day)) / DAY_MS)
  const slots = Math.max(days[0] ? daysBack(days[0].day) + 1 : 0, LEAST_SLOTS)
  const firstDay = new Date(lastMs - (slots - 1) * DAY_MS).toISOString().slice(0, 10)
  const most = largest(days, ({ usd }) => usd)

  // The chart is one tab stop, however many days it has.
  const onKeyDown = ({ key, currentTarget: bar }: TargetedKeyboardEvent<HTMLElement>) => {
    const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[key]
    if (next instanceof HTMLElement) next.focus()
  }

  return (
    <section class="days" aria-label="Cost by day">
      <div class="section-head">
        <h2>Cost by day</h2>
        <span class="muted">
          {pointed && days.includes(pointed) ? describe(pointed) : last && `at most ${dollars(most)}`}
        </span>
      </div>
      <div class="days-bars" onPointerLeave={() => setPointed(undefined)}>
        {days.map((day) => (
          <button
            key={day.day}
            type="button"
            aria-label={describe(day)}
            tabIndex={day === last ? 0 : -1}
            style={{
              right: `${(daysBack(day.day) / slots) * 100}%`,
              width: `${100 / slots}%`,
              '--height': `${(day.usd / (most || 1)) * 100}%`,
            }}
            onPointerEnter={() => setPointed(day)}
            onFocus={() => setPointed(day)}
            onKeyDown={onKeyDown}
            onClick={() => navigate(here({ from: day.day, to: day.day }))}
          />
        ))}
      </div>
      <div class="chart-foot">
        <span>{last ? dateOf(firstDay) : 'Nothing was spent'}</span>
        <span>{last && dateOf(last.day)}</span>
      </div>
    </section>
  )
}

function describe({ day, usd }: DayCost): string {
  return `${dateOf(day)}: ${dollars(usd)}`
}

/** Without an offset a time is read as local, so the day stays the same. */
function dateOf(day: string): string {
  return date(`${day}T12:00`)
}
