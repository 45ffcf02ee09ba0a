import type { TargetedKeyboardEvent } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { DayCost } from 'sidetrace'
import { largest } from '../lib/collections.js'
import { classes, date, dollars, monthAndDay } from '../lib/format.js'
import { here, navigate } from '../state/route.js'
import { useWidth } from '../ui/hooks.js'

const DAY_MS = 86_400_000
const WIDEST_DAY_PX = 76
/** From this width on, each bar has its own labels. */
const LABELLED_DAY_PX = 46

/** Cost by day. A bar filters the library to its day. */
export function DaysChart({ days }: { days: readonly DayCost[] }) {
  const [pointed, setPointed] = useState<DayCost>()
  const bars = useRef<HTMLDivElement>(null)
  const [first, last] = [days[0], days.at(-1)]
  const slotOf = ({ day }: DayCost) => Math.round((Date.parse(day) - Date.parse(first?.day ?? day)) / DAY_MS)
  const dayPx = Math.min(useWidth(bars) / (last ? slotOf(last) + 1 : 1), WIDEST_DAY_PX)
  const isLabelled = dayPx >= LABELLED_DAY_PX
  const most = largest(days, ({ usd }) => usd)

  // The chart is one tab stop, however many days it has.
  const onKeyDown = ({ key, currentTarget: bar }: TargetedKeyboardEvent<HTMLElement>) => {
    const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[key]
    if (next instanceof HTMLElement) next.focus()
  }

  return (
    <section class={classes('days', isLabelled && 'days-labelled')} aria-label="Cost by day">
      <div class="section-head">
        <h2>Cost by day</h2>
        <span class="muted">
          {pointed && days.includes(pointed) ? describe(pointed) : !isLabelled && `Highest day ${dollars(most)}`}
        </span>
      </div>
      <div ref={bars} class="days-bars" onPointerLeave={() => setPointed(undefined)}>
        {days.map((day) => (
          <button
            key={day.day}
            type="button"
            aria-label={isLabelled ? undefined : describe(day)}
            tabIndex={day === last ? 0 : -1}
            style={{ left: `${slotOf(day) * dayPx}px`, width: `${dayPx}px`, '--share': day.usd / (most || 1) }}
            onPointerEnter={() => setPointed(day)}
            onFocus={() => setPointed(day)}
            onKeyDown={onKeyDown}
            onClick={() => navigate(here({ from: day.day, to: day.day }))}
          >
            {isLabelled && dollars(day.usd)}
            {isLabelled && <time>{monthAndDay(noonOf(day))}</time>}
          </button>
        ))}
      </div>
      <div class="chart-foot">
        <span>{first ? !isLabelled && date(noonOf(first)) : 'Nothing was spent'}</span>
        <span>{last && !isLabelled && date(noonOf(last))}</span>
      </div>
    </section>
  )
}

function describe(day: DayCost): string {
  return `${date(noonOf(day))}: ${dollars(day.usd)}`
}

/** Without an offset a time is read as local, so the day stays the same. */
function noonOf({ day }: DayCost): string {
  return `${day}T12:00`
}
