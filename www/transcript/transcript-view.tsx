/** An agent's transcript. Only the rows in view are drawn, and only their bodies are read. */

import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Agent, Row, RowKind, Session, Transcript } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { classes, count, plural } from '../lib/format.js'
import { hrefOf, route, visit } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { Callout, Empty, Scrollable } from '../ui/blocks.js'
import { Choice, Go, IconButton, Switch } from '../ui/controls.js'
import { useVirtualList } from '../ui/hooks.js'
import type { BodyCache } from './bodies.js'
import { toDispatch } from './places.js'
import { notesIn, RowNotes } from './row-notes.js'
import { TranscriptRow } from './transcript-row.js'
import { useAnchor } from './use-anchor.js'
import type { Reading } from './use-transcript.js'

const MESSAGES = new Set<RowKind>(['prompt', 'text', 'answer', 'vote', 'error'])
const FILTERS = {
  all: () => true,
  messages: (row: Row) => MESSAGES.has(row.kind),
  tools: (row: Row) => row.kind === 'tool',
  errors: (row: Row) => row.isError,
}
type Filter = keyof typeof FILTERS

const FOLDED_PX = 26
const OPEN_PX = 72

interface Props {
  session: Session
  agent: Agent
  /** The index of the row to go to, or -1. */
  target: number
  /** The index of each run's first row. */
  runStarts: readonly number[]
}

export function TranscriptView({ transcript, error, ...props }: Props & Reading) {
  return (
    <>
      {error && <Callout severity="error">{error}</Callout>}
      {!transcript && !error && <Empty title="Reading the transcript…" />}
      {transcript?.rows.length === 0 && (
        <Empty title="No transcript">This agent’s file is empty or was not among those opened.</Empty>
      )}
      {transcript && transcript.rows.length > 0 && <Rows {...props} transcript={transcript} />}
    </>
  )
}

function Rows({ session, agent, transcript, target, runStarts }: Props & { transcript: Transcript }) {
  const { rows } = transcript
  const place = useStore(route)
  const [filter, setFilter] = useViewState<Filter>('transcript filter', 'all')
  const [areCallsOpen, setCallsOpen] = useViewState('calls open', false)
  const [chosen, setChosen] = useViewState<ReadonlyMap<string, boolean>>(`opened in ${agent.id}`, new Map())
  const [cache] = useState<BodyCache>(() => new Map())
  const shown = useMemo(() => [...rows.keys()].filter((index) => FILTERS[filter](rows[index] as Row)), [rows, filter])
  const isOpen = (index: number) => {
    const { id, kind, isError } = rows[index] as Row
    return chosen.get(id) ?? (index === target || isError || MESSAGES.has(kind) || (areCallsOpen && kind === 'tool'))
  }

  const notes = useMemo(() => notesIn(session, agent, transcript), [session, agent, transcript])
  const body = useRef<HTMLDivElement>(null)
  const list = useVirtualList(body, {
    count: shown.length,
    estimateSize: (at) => (isOpen(shown[at] as number) ? OPEN_PX : FOLDED_PX),
    getItemKey: useCallback((at: number) => shown[at] as number, [shown]),
    overscan: 8,
  })
  const find = place.hit && place.find
  const anchor = useAnchor({ name: `scroll of ${agent.id}`, list, transcript, shown, find })

  // The view stays with the row that is on top, or the next that passes the filter.
  const refilter = (next: Filter) => {
    anchor.restore()
    setFilter(next)
  }

  const wantsFocus = useRef(false)
  const goToTarget = () => {
    const { id } = rows[target] as Row
    if (!shown.includes(target)) setFilter('all')
    if (chosen.get(id) === false) setChosen(new Map(chosen).set(id, true))
    anchor.lead(target)
  }
  const { count: visits, isReturn } = useStore(visit)
  const last = useRef<{ href: string; target: number; find: string | undefined } | null>(null)
  useLayoutEffect(() => {
    const before = last.current
    last.current = { href: hrefOf(place), target, find }
    // A move that changes nothing is a second click on the same link. One that changes only the tab leaves the view.
    const isNew = before?.target !== target || before.find !== find
    const isLed = !isReturn && target >= 0 && (isNew || before.href === last.current.href)
    wantsFocus.current = isLed
    if (isLed) goToTarget()
    else if ((isReturn || !before) && !anchor.restore()) anchor.hold(target < 0 ? null : { index: target })
  }, [visits, target])
  // The row is drawn only once the view has reached it.
  useEffect(() => {
    const head = wantsFocus.current ? body.current?.querySelector<HTMLElement>('.row-target .row-head button') : null
    head?.focus({ preventScroll: true })
    if (head) wantsFocus.current = false
  })

  return (
    <>
      {place.row && target < 0 && (
        <Callout severity="info">The row that was asked for is not in this transcript.</Callout>
      )}
      <div class="toolbar">
        <Choice label="Rows" options={Object.keys(FILTERS) as Filter[]} value={filter} onChange={refilter} />
        <Switch label="Open calls" isOn={areCallsOpen} onChange={setCallsOpen} />
        <span class="spacer" />
        <span class="faint wide">{plural(shown.length, 'row')}</span>
        <IconButton icon="top" label="Go to the start" onClick={() => anchor.hold({ index: 0, pastPx: 0 })} />
        <IconButton icon="bottom" label="Go to the end" onClick={() => anchor.hold('end')} />
      </div>
      <Scrollable class="scroller transcript" label="Transcript" onScroll={anchor.onScroll} onInput={anchor.letGo}>
        <div ref={body} class="rows" style={{ height: `${list.getTotalSize()}px` }}>
          {list.getVirtualItems().map(({ index: at, start }) => {
            const index = shown[at] as number
            const { id } = rows[index] as Row
            const run = runStarts.length > 1 ? runStarts.lastIndexOf(index) + 1 : 0
            return (
              <div
                key={id}
                ref={list.measureElement}
                data-index={at}
                class={classes('row', index === target && 'row-target')}
                aria-current={index === target || undefined}
                style={{ top: `${start - list.options.scrollMargin}px` }}
              >
                {run > 0 && <RunStart session={session} agent={agent} number={run} />}
                <RowNotes notes={notes.get(index)} />
                <TranscriptRow
                  session={session}
                  agent={agent}
                  transcript={transcript}
                  index={index}
                  cache={cache}
                  isOpen={isOpen(index)}
                  onToggle={() => setChosen(new Map(chosen).set(id, !isOpen(index)))}
                  find={index === target ? find : undefined}
                />
              </div>
            )
          })}
        </div>
        {shown.length === 0 && <Empty title={`No ${filter} in this transcript`} />}
      </Scrollable>
    </>
  )
}

function RunStart({ session, agent, number }: { session: Session; agent: Agent; number: number }) {
  const family = familyOf(session)
  const dispatch = toDispatch(family, agent, number)
  return (
    <p class="run-start">
      Run {count(number)} of {count(agent.runs.length)}
      {dispatch?.agent && <Go to={dispatch}>sent by {family.labelOf(dispatch.agent)}</Go>}
    </p>
  )
}
