import { useMemo, useRef } from 'preact/hooks'
import type { Agent, Context, Fill } from 'sidetrace'
import { clamp } from '../lib/collections.js'
import { clock, count, exactClock, percent, tokens } from '../lib/format.js'
import { Section } from '../ui/blocks.js'
import { windowNote } from '../ui/figures.js'
import { useWidth } from '../ui/hooks.js'
import { tip } from '../ui/tip.js'

const HEIGHT = 120
const TOP = 8
const LEFT = 38
const RIGHT = 6

/** The size of each request in turn. Spacing them evenly, not by the clock, keeps a pause from squeezing the rest. */
export function ContextChart({ agent, context }: { agent: Agent; context: Context }) {
  const { series, peakTokens, peakFill, lastTokens, lastFill, windowTokens, compactions } = context
  const box = useRef<HTMLDivElement>(null)
  const width = useWidth(box)
  // Far below its window, a curve would be a flat line. The window is then left out, with room above the peak so that
  // the chart does not look full.
  const showsWindow = windowTokens !== null && peakTokens > windowTokens / 20
  const top = showsWindow ? Math.max(windowTokens, peakTokens) : Number((peakTokens * 2 + 1).toPrecision(1))
  const stepPx = (width - LEFT - RIGHT) / Math.max(series.length, 1)
  const x = (index: number) => LEFT + index * stepPx
  const y = (size: number) => TOP + (1 - size / top) * (HEIGHT - TOP - 1)

  const steps = useMemo(() => {
    const byPixel = new Map<number, number>()
    series.forEach(({ tokens: size }, index) => {
      const pixel = Math.round(x(index))
      byPixel.set(pixel, Math.max(byPixel.get(pixel) ?? 0, size))
    })
    const path = [...byPixel].map(
      ([pixel, size], index) => `${index ? `H${pixel}V` : `M${pixel} `}${y(size).toFixed(1)}`,
    )
    return `${path.join('')}H${width - RIGHT}`
  }, [context, width])
  const xAt = (time: string | null) => {
    const next = series.findIndex(({ timestamp }) => time !== null && timestamp !== null && timestamp >= time)
    return x(next < 0 ? series.length : next)
  }

  const point = (event: PointerEvent) => {
    const offset = event.clientX - (box.current?.getBoundingClientRect().left ?? 0)
    const index = clamp(Math.floor((offset - LEFT) / stepPx), 0, series.length - 1)
    const sample = series[index]
    if (!sample) return
    const detail = `Request ${count(index + 1)} at ${exactClock(sample.timestamp)}`
    tip.set({ x: event.clientX, y: event.clientY, title: `${count(sample.tokens)} tokens`, detail })
  }

  const peak = `peak ${describe(peakTokens, peakFill)}`
  const last = context.isLastUnknown ? 'last unknown' : `last ${describe(lastTokens, lastFill)}`
  return (
    <Section title={context.isEstimate ? 'Context, estimated' : 'Context'} aside={`${peak}, ${last}`}>
      <div ref={box} class={`context-chart tier-${peakFill?.tier ?? 'nominal'}`}>
        {width > 0 && series.length > 0 && (
          <>
            <svg
              width={width}
              height={HEIGHT}
              role="img"
              aria-label={`Context over time: ${peak}`}
              onPointerMove={point}
              onPointerLeave={() => tip.set(null)}
            >
              {[0, top / 2, top].map((size) => (
                <g key={size}>
                  <path class="rule" d={`M${LEFT} ${Math.round(y(size)) + 0.5}H${width - RIGHT}`} />
                  <text x={LEFT - 6} y={Math.min(y(size) + 4, HEIGHT - 1)}>
                    {tokens(size)}
                  </text>
                </g>
              ))}
              <path class="area" d={`${steps}V${y(0)}H${LEFT}z`} />
              <path class="curve" d={steps} />
              {showsWindow && <path class="limit" d={`M${LEFT} ${y(windowTokens)}H${width - RIGHT}`} />}
              <path
                class="mark-compaction"
                d={compactions.map(({ timestamp }) => `M${xAt(timestamp)} 1l4.5 8h-9z`).join('')}
              />
              <path
                class="mark-skill"
                d={(agent.skills ?? [])
                  .map(({ timestamp }) => `M${xAt(timestamp)} ${HEIGHT - 10}l4.5 4.5-4.5 4.5-4.5-4.5z`)
                  .join('')}
              />
            </svg>
            <div class="chart-foot" style={{ marginLeft: `${LEFT}px` }}>
              <span>{clock(series[0]?.timestamp)}</span>
              <span>{clock(series.at(-1)?.timestamp)}</span>
            </div>
          </>
        )}
      </div>
      <p class="faint small">
        {windowNote(context)}.{context.isEstimate && ' The log has no size per request, so these come from totals.'}
      </p>
    </Section>
  )
}

function describe(size: number, fill: Fill | null): string {
  return fill ? `${tokens(size)} (${percent(fill.percent)})` : tokens(size)
}
