/** The agent tree and the timeline, as one table. */

import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import type { Agent, Session } from 'sidetrace'
import { type Sort, toggled } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { navigate, toAgent } from '../state/route.js'
import { useViewState } from '../state/view.js'
import { Axis, type Grid, gridOf } from '../timeline/axis.js'
import { Gestures } from '../timeline/gestures.js'
import { Lane } from '../timeline/lane.js'
import { Legend } from '../timeline/markers.js'
import { activityOf, kindsOf, type Span, spansOf } from '../timeline/moments.js'
import { Scale, View, widened } from '../timeline/scale.js'
import { IconButton, Switch } from '../ui/controls.js'
import { useWidth } from '../ui/hooks.js'
import { type Column, sorterFor, Table } from '../ui/table.js'
import { agentColumns } from './agent-columns.js'
import { type AgentLine, agentLines, revealing } from './agent-lines.js'

const ZOOM_STEP = 1.6
const PAN_STEP = 0.2

export function AgentsTab({ session, selected }: { session: Session; selected: Agent | undefined }) {
  const [sort, setSort] = useViewState<Sort | null>('Agents sort', null)
  const [flipped, setFlipped] = useViewState<ReadonlySet<string>>('Agents flipped', new Set())
  const [span, setSpan] = useViewState<Span | null>('time span', null)
  const [isFolded, setFolded] = useViewState('idle folded', true)
  const box = useRef<HTMLDivElement>(null)
  const width = useWidth(box)
  const family = familyOf(session)
  const scale = useMemo(() => new Scale(session.agents.flatMap(activityOf), isFolded), [session, isFolded])
  const view = useMemo(() => new View(scale, span), [scale, span])
  const toggle = ({ key }: AgentLine) => setFlipped((now) => toggled(now, key))
  const { columns, timelinePx, rowPx } = agentColumns(session, width, toggle)
  const lines = useMemo(() => agentLines(session, flipped, sorterFor(columns, sort)), [session, flipped, sort])

  useLayoutEffect(() => {
    if (selected && !lines.some(({ agent }) => agent === selected)) setFlipped(revealing(session, flipped, selected))
  }, [selected?.id])

  // The axis and every lane draw the same grid.
  let last: { width: number; grid: Grid } | undefined
  const gridFor = (width: number) => {
    if (last?.width !== width) last = { width, grid: gridOf(view, width) }
    return last.grid
  }
  const timeline: Column<AgentLine> = {
    title: 'Timeline',
    width: timelinePx,
    grow: 1,
    isBare: true,
    head: (width) => <Axis grid={gridFor(width)} width={width} />,
    cell: ({ agent }, width) => <Lane agent={agent} view={view} grid={gridFor(width)} width={width} />,
  }

  const onKey = (key: string, { agent }: AgentLine) => {
    const runs = agent ? spansOf(agent) : []
    const [first, last] = [runs[0], runs.at(-1)]
    const spans: Record<string, Span | null> = {
      '+': view.zoomed(ZOOM_STEP),
      '=': view.zoomed(ZOOM_STEP),
      '-': view.zoomed(1 / ZOOM_STEP),
      '[': view.panned(-PAN_STEP),
      ']': view.panned(PAN_STEP),
      '0': null,
      z: first && last ? widened({ start: first.start, end: last.end }) : span,
    }
    if (key in spans) setSpan(spans[key] ?? null)
    return key in spans
  }
  const parents = () => session.agents.filter(({ id, parentId }) => parentId && family.childrenOf(id).length > 0)
  const isNested = useMemo(() => parents().length > 0, [session])
  const kinds = useMemo(() => new Set(session.agents.flatMap((agent) => [...kindsOf(agent)])), [session])
  const isCollapsed = lines.some(({ agent, isOpen }) => agent && isOpen === false)

  return (
    <>
      <div class="toolbar" ref={box}>
        {isNested && (
          <button
            type="button"
            class="quiet"
            onClick={() => setFlipped(new Set(isCollapsed ? [] : parents().map(({ id }) => id)))}
          >
            {isCollapsed ? 'Expand all' : 'Collapse all'}
          </button>
        )}
        <span class="spacer" />
        <Legend class="wide" has={(kind) => kinds.has(kind)} />
        <Switch label="Fold idle" hint="Fold long gaps without activity" isOn={isFolded} onChange={setFolded} />
        <IconButton
          icon="minus"
          label="Zoom out"
          disabled={!span}
          onClick={() => setSpan(view.zoomed(1 / ZOOM_STEP))}
        />
        <IconButton icon="plus" label="Zoom in" onClick={() => setSpan(view.zoomed(ZOOM_STEP))} />
        <button type="button" class="quiet" disabled={!span} onClick={() => setSpan(null)}>
          Fit
        </button>
      </div>
      <Gestures view={view} onChange={setSpan}>
        <Table
          label="Agents"
          rowPx={rowPx}
          classOf={() => rowPx !== undefined && 'two-lines'}
          columns={[...columns, timeline]}
          items={lines}
          keyOf={({ key }) => key}
          selectedKey={selected?.id}
          sort={sort}
          onSort={setSort}
          tree={{ branchOf: (line) => line, onToggle: toggle }}
          onOpen={(line) => (line.agent ? navigate(toAgent(line.agent.id)) : toggle(line))}
          onMove={({ agent }) => selected && agent && navigate(toAgent(agent.id), { replace: true })}
          onKey={onKey}
        />
      </Gestures>
    </>
  )
}
