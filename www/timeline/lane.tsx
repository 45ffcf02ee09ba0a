/** One agent on the timeline. Each kind of moment is a single path, so a lane costs the same however busy it is. */

import { useMemo } from 'preact/hooks'
import type { Agent } from 'sidetrace'
import { clamp } from '../lib/collections.js'
import { clock, duration, exactClock } from '../lib/format.js'
import { navigate, toRow } from '../state/route.js'
import { statusOf } from '../ui/figures.js'
import { tip } from '../ui/tip.js'
import type { Grid } from './axis.js'
import { detailOf, MARKERS, type Placed, pointedAt } from './markers.js'
import { type Moment, type MomentKind, momentsOf, spansOf } from './moments.js'
import type { View } from './scale.js'

const HEIGHT = 30
/** A longer call is a wait, as for a subagent, and would hide the calls beside it. */
const LONGEST_CALL_MS = 60_000

interface Props {
  /** A group of agents has a lane with only the grid. */
  agent: Agent | null
  view: View
  grid: Grid
  width: number
}

export function Lane({ agent, view, grid, width }: Props) {
  const drawing = useMemo(() => agent && draw(agent, view, width), [agent, view, width])
  const xOf = (event: MouseEvent) => event.clientX - (event.currentTarget as Element).getBoundingClientRect().left
  const momentsAt = (event: MouseEvent) => (agent ? pointedAt(event, placed(agent, view, width)) : [])

  const point = (event: PointerEvent) => {
    if (event.buttons !== 0) return tip.set(null)
    const moments = momentsAt(event)
    const [moment, x] = [moments[0], xOf(event)]
    const fold = grid.folds.find((idle) => x >= idle.x && x <= idle.x + idle.width)
    const run = agent && spansOf(agent).find(({ start, end }) => x >= view.x(start, width) && x <= view.x(end, width))
    const ran = run && `${clock(run.start)} to ${clock(run.end)}, ${duration(run.end - run.start)}`
    const title = moment ? `${exactClock(moment.start)} ${moment.title}` : (fold?.label ?? ran)
    tip.set(title ? { x: event.clientX, y: event.clientY, title, detail: detailOf(moments) } : null)
  }
  const open = (event: MouseEvent) => {
    const rowId = momentsAt(event)[0]?.rowId
    if (!agent || !rowId) return
    event.stopPropagation()
    navigate(toRow(agent.id, rowId))
  }

  return (
    <svg
      class="lane"
      width={width}
      height={HEIGHT}
      aria-hidden="true"
      onPointerMove={point}
      onPointerLeave={() => tip.set(null)}
      onClick={open}
    >
      <path class="rule" d={grid.ticks.map(({ x }) => `M${Math.round(x) + 0.5} 0v${HEIGHT}`).join('')} />
      {drawing}
      <path class="fold" d={grid.folds.map((fold) => `M${fold.x} 0h${fold.width}v${HEIGHT}H${fold.x}z`).join('')} />
    </svg>
  )
}

function draw(agent: Agent, view: View, width: number) {
  const box = (start: number, end: number, top: number, height: number, least: number) => {
    const [left, right] = [start, end].map((time) => clamp(view.x(time, width), -8, width + 8)) as [number, number]
    return `M${left.toFixed(1)} ${top}h${Math.max(right - left, least).toFixed(1)}v${height}H${left.toFixed(1)}z`
  }
  const shapes = new Map<MomentKind, Map<number, string>>()
  for (const moment of momentsOf(agent)) {
    const { kind, start, end } = moment
    const x = Math.round(view.x(start, width))
    if (x > width + 6 || (x < -6 && !(isBar(moment) && view.x(end, width) > 0))) continue
    const byPixel = shapes.get(kind) ?? new Map<number, string>()
    shapes.set(kind, byPixel)
    if (byPixel.has(x)) continue
    byPixel.set(x, isBar(moment) ? box(start, end, 13, 6, 1) : `M${x} ${MARKERS[kind].y}${MARKERS[kind].shape}`)
  }
  const runs = new Set(spansOf(agent).map(({ start, end }) => box(start, end, 11, 10, 1)))
  // Main is interrupted whenever its user presses Escape and leaves, which says nothing about the run before.
  const isTinted = agent.kind !== 'main' || agent.status === 'failed'
  return (
    <g class={isTinted ? `lane-${statusOf(agent)}` : undefined}>
      <path class="run" d={[...runs].join('')} />
      {(Object.keys(MARKERS) as MomentKind[]).map((kind) => {
        const byPixel = shapes.get(kind)
        return byPixel && <path key={kind} class={`mark-${kind}`} d={[...byPixel.values()].join('')} />
      })}
    </g>
  )
}

function placed(agent: Agent, view: View, width: number): Placed[] {
  return momentsOf(agent).map((moment) => {
    const left = view.x(moment.start, width)
    return { moment, left, right: isBar(moment) ? view.x(moment.end, width) : left, y: MARKERS[moment.kind].y }
  })
}

function isBar({ kind, start, end }: Moment): boolean {
  return kind === 'call' && end - start <= LONGEST_CALL_MS
}
