/** The size of each request in turn, by category. Spacing them evenly keeps a pause from squeezing the rest. */

import { useMemo, useRef } from 'preact/hooks'
import type { Agent, Category, Context, Fill } from 'sidetrace'
import { clamp, largest, sorted } from '../lib/collections.js'
import * as format from '../lib/format.js'
import { Key, toneOf } from '../profile/figures.js'
import { navigate, toRow } from '../state/route.js'
import { detailOf, Legend, MARKERS, type Placed, pointedAt } from '../timeline/markers.js'
import { kindsOf, momentsOf } from '../timeline/moments.js'
import { Section } from '../ui/blocks.js'
import { useWidth } from '../ui/hooks.js'
import { tip } from '../ui/tip.js'
import { windowNote } from './fill.js'

const HEIGHT = 170
const TOP = 14
const LEFT = 46
const RIGHT = 6
/** The height of each kind of marker's centre. */
const MARKER_Y = { skill: HEIGHT - 6, rebuild: 6, compaction: 6 } as const
type MarkerKind = keyof typeof MARKER_Y

export function ContextChart({ agent, context }: { agent: Agent; context: Context }) {
  const { series, peakTokens, peakFill, lastTokens, lastFill } = context
  const box = useRef<HTMLDivElement>(null)
  const width = useWidth(box)
  const peak = `peak ${describe(peakTokens, peakFill)}`
  const last = context.isLastUnknown ? 'last unknown' : `last ${describe(lastTokens, lastFill)}`
  const atPeak = sharesOf(agent.profile?.peakTokens ?? {})
  return (
    <Section title={context.isEstimate ? 'Context, estimated' : 'Context'} aside={`${peak}, ${last}`}>
      <div ref={box} class="context-chart">
        {width > 0 && series.length > 0 && (
          <>
            <Plot agent={agent} context={context} width={width} label={`Context over time: ${peak}`} />
            <div class="chart-foot" style={{ marginLeft: `${LEFT}px` }}>
              <span>{format.clock(series[0]?.timestamp)}</span>
              <Legend has={(kind) => kind in MARKER_Y && kindsOf(agent).has(kind)} />
              <span>{format.clock(series.at(-1)?.timestamp)}</span>
            </div>
          </>
        )}
      </div>
      {atPeak.length > 0 && <Key lead="At the peak" shares={atPeak} show={format.tokens} />}
      <p class="faint small">
        {windowNote(context)}
        {context.isEstimate && ' The log has no size per request, so these come from totals.'}
      </p>
    </Section>
  )
}

function Plot({ agent, context, width, label }: { agent: Agent; context: Context; width: number; label: string }) {
  const { series, peakTokens, windowTokens, compactsAtTokens } = context
  // Far below its window, the layers would be too thin to read. The window is then left out, with room above the peak
  // so that the chart does not look full.
  const showsWindow = windowTokens !== null && peakTokens > windowTokens / 2
  const top = showsWindow ? Math.max(windowTokens, peakTokens) : Number((peakTokens * 1.3 + 1).toPrecision(2))
  const stepPx = (width - LEFT - RIGHT) / series.length
  const x = (index: number) => Math.round(LEFT + index * stepPx)
  const y = (size: number) => (TOP + (1 - size / top) * (HEIGHT - TOP - 1)).toFixed(1)
  const across = (size: number) => `M${LEFT} ${y(size)}H${width - RIGHT}`

  const layers = useMemo(() => {
    // Where several requests share a pixel, the largest stands for them.
    const byPixel = new Map<number, number>()
    for (const [index, { tokens }] of series.entries()) {
      if (tokens > (series[byPixel.get(x(index)) ?? -1]?.tokens ?? -1)) byPixel.set(x(index), index)
    }
    const heights = new Map<number, number>()
    const outlined = layersOf(agent, context).map(([category, sizes]) => {
      const steps = [...byPixel].map(([pixel, index]) => {
        heights.set(pixel, (heights.get(pixel) ?? 0) + (sizes[index] ?? 0))
        return `H${pixel}V${y(heights.get(pixel) ?? 0)}`
      })
      return (
        <path
          key={category}
          class={`layer ${toneOf(category)}`}
          d={`M${LEFT} ${y(0)}${steps.join('')}H${width - RIGHT}V${y(0)}z`}
        />
      )
    })
    // Each reaches down to the axis, so the top one is drawn first.
    return outlined.reverse()
  }, [agent, width])

  const markers = useMemo(() => {
    const times = series.map(({ timestamp }) => (timestamp ? Date.parse(timestamp) : 0))
    const moments = momentsOf(agent).filter(({ kind }) => kind in MARKER_Y)
    // Both lists are in time order, so one pass places every marker at the request that follows it.
    let index = 0
    return sorted(moments, ({ start }) => start).map((moment): Placed => {
      while ((times[index] ?? Infinity) < moment.start) index++
      return { moment, left: x(index), right: x(index), y: MARKER_Y[moment.kind as MarkerKind] }
    })
  }, [agent, width])

  const outlineOf = (kind: MarkerKind) => {
    const pixels = new Set(markers.filter(({ moment }) => moment.kind === kind).map(({ left }) => left))
    return [...pixels].map((pixel) => `M${pixel} ${MARKER_Y[kind]}${MARKERS[kind].shape}`).join('')
  }
  const point = (event: PointerEvent) => {
    const moments = pointedAt(event, markers)
    const atX = event.clientX - (event.currentTarget as Element).getBoundingClientRect().left
    const index = clamp(Math.floor((atX - LEFT) / stepPx), 0, series.length - 1)
    const { tokens = 0, timestamp } = series[index] ?? {}
    const sizes = Object.entries(agent.profile?.stack ?? {}).map(([category, all]) => [category, all[index]])
    const parts = sharesOf(Object.fromEntries(sizes)).map(({ name, amount }) => `${name} ${format.tokens(amount)}`)
    const title = `${format.count(tokens)} tokens in request ${format.count(index + 1)}, at ${format.exactClock(timestamp)}`
    const said = moments[0]
      ? { title: moments[0].title, detail: detailOf(moments) }
      : { title, detail: parts.join(', ') }
    tip.set({ x: event.clientX, y: event.clientY, ...said })
  }
  const open = (event: MouseEvent) => {
    const rowId = pointedAt(event, markers)[0]?.rowId
    if (rowId) navigate(toRow(agent.id, rowId))
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the transcript has the same rows for the keyboard.
    <svg
      width={width}
      height={HEIGHT}
      role="img"
      aria-label={label}
      onPointerMove={point}
      onPointerLeave={() => tip.set(null)}
      onClick={open}
    >
      {[0, top / 2, top].map((size) => (
        <g key={size}>
          <path class="rule" d={across(size)} />
          <text x={LEFT - 6} y={Math.min(Number(y(size)) + 4, HEIGHT - 1)}>
            {format.tokens(size)}
          </text>
        </g>
      ))}
      {layers}
      {showsWindow && <path class="limit" d={across(windowTokens)} />}
      {compactsAtTokens !== null && compactsAtTokens <= top && (
        <path class="limit compacts" d={across(compactsAtTokens)} />
      )}
      {(Object.keys(MARKER_Y) as MarkerKind[]).map((kind) => (
        <path key={kind} class={`mark-${kind}`} d={outlineOf(kind)} />
      ))}
    </svg>
  )
}

/** From the bottom up. Without a profile, the whole context is one layer. */
function layersOf({ profile }: Agent, { series }: Context): [string, readonly number[]][] {
  if (!profile) return [['whole', series.map(({ tokens }) => tokens)]]
  const order = Object.keys(format.CATEGORIES)
  const layers = Object.entries(profile.stack).filter(([, sizes]) => largest(sizes, (size) => size) > 0)
  return sorted(layers, ([category]) => order.indexOf(category))
}

function sharesOf(sizes: Partial<Record<Category, number>>) {
  const shares = Object.entries(sizes).map(([tone, amount]) => ({
    name: format.categoryName(tone),
    hint: format.categoryHint(tone),
    tone,
    amount,
  }))
  return shares.filter(({ amount }) => amount > 0).sort((a, b) => b.amount - a.amount)
}

function describe(size: number, fill: Fill | null): string {
  return fill ? `${format.tokens(size)} (${format.percent(fill.percent)})` : format.tokens(size)
}
