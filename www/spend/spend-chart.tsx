/** Stacked bars: upright along a line of dates, and otherwise lying beside their names. */

import type { TargetedKeyboardEvent } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { Spend, SpendKey } from 'sidetrace'
import { largest } from '../lib/collections.js'
import { dollars, isAtLeast, isPeriodKey, type PeriodKey, plural } from '../lib/format.js'
import { periodNumber } from '../library/periods.js'
import { Key, toneOf } from '../profile/figures.js'
import { navigate } from '../state/route.js'
import { valueLabel } from './labels.js'
import { toRequests } from './scope.js'
import { type Series, type Stack, stacksOf } from './stacks.js'

const MOST_NAMED_BARS = 8
/** Fewer bars than this would each be a slab. */
const LEAST_SLOTS = 14

interface BarsProps<Key> {
  by: Key
  stacks: Stack[]
  onPoint: (stack: Stack | undefined) => void
  onOpen: (stack: Stack) => void
}

const amount = ({ usd, isAtLeast }: Pick<Stack, 'usd' | 'isAtLeast'>) => `${isAtLeast ? '≥' : ''}${dollars(usd)}`

export function SpendChart({ spend, first, second }: { spend: Spend; first: SpendKey; second?: SpendKey | undefined }) {
  const { stacks, series } = useMemo(() => stacksOf(spend.rows, first, second), [spend])
  const [pointedAt, setPointed] = useState<Stack>()
  const pointed = pointedAt && stacks.includes(pointedAt) ? pointedAt : undefined
  if (spend.cost.usd === 0) return null

  const onOpen = ({ value }: Stack) => navigate({ ...toRequests([[first, value]]), list: undefined })
  const bars = { stacks, onPoint: setPointed, onOpen }
  const nameOf = ({ values }: Series) =>
    second && values.length === 1 ? valueLabel(second, values[0] ?? null) : plural(values.length, 'other')
  const parts = pointed?.parts ?? series.map((one) => ({ series: one, usd: one.usd }))
  const shares = parts.map(({ series, usd }) => ({ name: nameOf(series), amount: usd, tone: series.tone }))
  const lead = pointed
    ? `${valueLabel(first, pointed.value)}: ${amount(pointed)}`
    : `In all: ${amount({ usd: spend.cost.usd, isAtLeast: isAtLeast(spend.cost) })}`

  return (
    <section class="spend-chart" aria-label="Spend, chart" onPointerLeave={() => setPointed(undefined)}>
      {isPeriodKey(first) ? <DatedBars by={first} {...bars} /> : <NamedBars by={first} {...bars} />}
      <Key lead={lead} shares={second ? shares : []} show={dollars} />
    </section>
  )
}

function DatedBars({ by, stacks, onPoint, onOpen }: BarsProps<PeriodKey>) {
  const dated = stacks.flatMap((stack) => (stack.value ? { stack, number: periodNumber(by, stack.value) } : []))
  const [first, last] = [dated[0], dated.at(-1)]
  if (!first || !last) return null
  const span = last.number - first.number + 1
  const slotPercent = 100 / Math.max(span, LEAST_SLOTS)
  const most = largest(dated, ({ stack }) => stack.usd)

  // The chart is one tab stop, however many bars it has.
  const onKeyDown = ({ key, currentTarget: bar }: TargetedKeyboardEvent<HTMLElement>) => {
    const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[key]
    if (next instanceof HTMLElement) next.focus()
  }
  return (
    <>
      <div class="dated-top">{amount((dated.find(({ stack }) => stack.usd === most) ?? last).stack)}</div>
      <div class="dated-bars">
        {dated.map(({ stack, number }) => (
          <button
            key={stack.value}
            type="button"
            aria-label={`${valueLabel(by, stack.value)}: ${amount(stack)}`}
            tabIndex={stack === last.stack ? 0 : -1}
            style={{ left: `${(number - first.number) * slotPercent}%`, width: `${slotPercent}%` }}
            onPointerEnter={() => onPoint(stack)}
            onFocus={() => onPoint(stack)}
            onKeyDown={onKeyDown}
            onClick={() => onOpen(stack)}
          >
            <Parts stack={stack} size={{ height: `${(100 * stack.usd) / (most || 1)}%` }} />
          </button>
        ))}
      </div>
      <div class="chart-foot dated-foot" style={{ width: `${span * slotPercent}%` }}>
        <span>{valueLabel(by, first.stack.value)}</span>
        <span>{span > 1 && valueLabel(by, last.stack.value)}</span>
      </div>
    </>
  )
}

function NamedBars({ by, stacks, onPoint, onOpen }: BarsProps<SpendKey>) {
  const most = largest(stacks, ({ usd }) => usd)
  const shown = stacks.filter(({ usd }) => usd > 0).slice(0, MOST_NAMED_BARS)
  return (
    <div class="named-bars">
      {shown.map((stack) => (
        <button
          key={stack.value}
          type="button"
          onPointerEnter={() => onPoint(stack)}
          onFocus={() => onPoint(stack)}
          onClick={() => onOpen(stack)}
        >
          <span class="clip">{valueLabel(by, stack.value)}</span>
          <span>
            <Parts stack={stack} size={{ width: `${(100 * stack.usd) / most}%` }} />
          </span>
          <span class="number">{amount(stack)}</span>
        </button>
      ))}
    </div>
  )
}

function Parts({ stack, size }: { stack: Stack; size: { width: string } | { height: string } }) {
  return (
    <span class="spend-stack" style={size}>
      {stack.parts.map(({ series, usd }) => (
        <span key={series.tone} class={toneOf(series.tone)} style={{ flexGrow: (100 * usd) / stack.usd }} />
      ))}
    </span>
  )
}
