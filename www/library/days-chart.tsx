import type { TargetedKeyboardEvent } from 'preact'
import { useMemo, useRef, useState } from 'preact/hooks'
import type { Overview } from 'sidetrace'
import { largest } from '../lib/collections.js'
import { classes, date, dollars, isAtLeast, monthAndDay } from '../lib/format.js'
import { here, navigate } from '../state/route.js'
import { useWidth } from '../ui/hooks.js'
import { type Period, periodsOf, type Unit } from './periods.js'

const WIDEST_BAR_PX = 76
/** From this width on, each bar has its own labels. */
const LABELLED_BAR_PX = 46

const month = new Intl.DateTimeFormat('en-US', { year: 'numeric', month: 'short' })

/** Cost by day, or by a longer unit over a long range. A bar filters the library to its days. */
export function DaysChart({ overview: { days, cost } }: { overview: Overview }) {
  const { unit, periods } = useMemo(() => periodsOf(days), [days])
  const [pointed, setPointed] = useState<Period>()
  const bars = useRef<HTMLDivElement>(null)
  const [first, last] = [periods[0], periods.at(-1)]
  const barPx = Math.min(useWidth(bars) / ((last?.slot ?? 0) + 1), WIDEST_BAR_PX)
  const isLabelled = unit === 'day' && barPx >= LABELLED_BAR_PX
  const most = largest(periods, ({ usd }) => usd)
  // The logs do not tell on which day spend is missing.
  const amount = (usd: number) => `${isAtLeast(cost) ? 'at least ' : ''}${dollars(usd)}`
  const describe = (period: Period) => `${nameOf(period, unit)}: ${amount(period.usd)}`

  // The chart is one tab stop, however many bars it has.
  const onKeyDown = ({ key, currentTarget: bar }: TargetedKeyboardEvent<HTMLElement>) => {
    const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[key]
    if (next instanceof HTMLElement) next.focus()
  }

  return (
    <section class={classes('days', isLabelled && 'days-labelled')} aria-label={`Cost by ${unit}`}>
      <div class="section-head">
        <h2>Cost by {unit}</h2>
        <span class="muted">
          {pointed && periods.includes(pointed) ? describe(pointed) : last && `Highest ${unit} ${amount(most)}`}
        </span>
      </div>
      <div ref={bars} class="days-bars" onPointerLeave={() => setPointed(undefined)}>
        {periods.map((period) => (
          <button
            key={period.from}
            type="button"
            aria-label={isLabelled ? undefined : describe(period)}
            tabIndex={period === last ? 0 : -1}
            style={{ left: `${period.slot * barPx}px`, width: `${barPx}px`, '--share': period.usd / (most || 1) }}
            onPointerEnter={() => setPointed(period)}
            onFocus={() => setPointed(period)}
            onKeyDown={onKeyDown}
            onClick={() => navigate(here({ from: period.from, to: period.to }))}
          >
            {isLabelled && dollars(period.usd)}
            {isLabelled && <time>{monthAndDay(noonOf(period))}</time>}
          </button>
        ))}
      </div>
      <div class="chart-foot">
        <span>
          {first ? !isLabelled && nameOf(first, unit) : isAtLeast(cost) ? 'No cost is known' : 'Nothing was spent'}
        </span>
        <span>{last && !isLabelled && nameOf(last, unit)}</span>
      </div>
    </section>
  )
}

function nameOf(period: Period, unit: Unit): string {
  if (unit === 'year') return period.from.slice(0, 4)
  if (unit === 'month') return month.format(new Date(noonOf(period)))
  return `${unit === 'week' ? 'Week of ' : ''}${date(noonOf(period))}`
}

/** Without an offset a time is read as local, so the day stays the same. */
function noonOf({ from }: Period): string {
  return `${from}T12:00`
}
