/** An agent's transcript. Only the rows in view are drawn, and only their bodies are read. */

import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Agent, Library, Row, RowKind, Session, Transcript } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { classes, plural } from '../lib/format.js'
import { Callout, Empty, Scrollable } from '../ui/blocks.js'
import { Choice, IconButton, Switch } from '../ui/controls.js'
import { useVirtualList } from '../ui/hooks.js'
import { type BodyCache, readFailure } from './bodies.js'
import { TranscriptRow } from './transcript-row.js'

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
  library: Library
  session: Session
  agent: Agent
  /** The row or call to go to. */
  target: string | undefined
  find: string | undefined
}

export function TranscriptView(props: Props) {
  const { library, session, agent } = props
  const [{ transcript, error }, setOutcome] = useState<{ transcript?: Transcript; error?: string }>({})
  // The old rows stay in view while those of a file that has grown are read. Reads take turns rather than cancel
  // each other, or a large file that grows all the time would never be shown.
  const [reads] = useState(() => ({ turn: Promise.resolve(), stopper: new AbortController() }))
  useEffect(() => () => reads.stopper.abort(), [])
  useEffect(() => {
    const { signal } = reads.stopper
    let isNewest = true
    reads.turn = reads.turn.then(async () => {
      try {
        if (isNewest) setOutcome({ transcript: await library.transcript(session.id, agent.id, { signal }) })
      } catch (cause) {
        if (!signal.aborted) setOutcome((old) => ({ ...old, error: readFailure(cause) }))
      }
    })
    return () => {
      isNewest = false
    }
  }, [agent])

  return (
    <>
      {error && <Callout severity="error">{error}</Callout>}
      {!transcript && !error && <Empty title="Reading the transcript…" />}
      {transcript?.rows.length === 0 && (
        <Empty title="No transcript">
          This agent’s file is empty or was not among those opened. Saved reports hold none.
        </Empty>
      )}
      {transcript && transcript.rows.length > 0 && <Rows {...props} transcript={transcript} />}
    </>
  )
}

function Rows({ session, transcript, target, find }: Props & { transcript: Transcript }) {
  const { rows } = transcript
  const [filter, setFilter] = useState<Filter>('all')
  const [areCallsOpen, setCallsOpen] = useState(false)
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map())
  const [cache] = useState<BodyCache>(() => new Map())
  const targetIndex = useMemo(() => (target ? transcript.indexOf(target) : -1), [transcript, target])
  const shown = useMemo(() => [...rows.keys()].filter((index) => FILTERS[filter](rows[index] as Row)), [rows, filter])
  const isOpen = (index: number) => {
    const { id, kind, isError } = rows[index] as Row
    return (
      chosen.get(id) ?? (index === targetIndex || isError || MESSAGES.has(kind) || (areCallsOpen && kind === 'tool'))
    )
  }

  const body = useRef<HTMLDivElement>(null)
  const list = useVirtualList(body, {
    count: shown.length,
    estimateSize: (at) => (isOpen(shown[at] as number) ? OPEN_PX : FOLDED_PX),
    getItemKey: useCallback((at: number) => shown[at] as number, [shown]),
    overscan: 8,
    scrollPaddingStart: FOLDED_PX * 2,
  })

  const isFilteredOut = useMemo(() => targetIndex >= 0 && !shown.includes(targetIndex), [shown, targetIndex])
  const pendingTarget = useRef(-1)
  useLayoutEffect(() => {
    pendingTarget.current = targetIndex
    if (isFilteredOut) setFilter('all')
  }, [targetIndex])
  useEffect(() => {
    const at = pendingTarget.current < 0 ? -1 : shown.indexOf(pendingTarget.current)
    if (at < 0) return
    pendingTarget.current = -1
    list.scrollToIndex(at, { align: 'start' })
  }, [targetIndex, shown])

  // Someone who has scrolled to the end of a live transcript is kept at its end.
  const isAtEnd = useRef(false)
  const toEnd = () => list.scrollToIndex(shown.length - 1, { align: 'end' })
  useEffect(() => {
    if (isAtEnd.current) toEnd()
  }, [rows.length])

  return (
    <>
      <div class="toolbar">
        <Choice label="Rows" options={Object.keys(FILTERS) as Filter[]} value={filter} onChange={setFilter} />
        <Switch label="Open calls" isOn={areCallsOpen} onChange={setCallsOpen} />
        <span class="spacer" />
        <span class="faint wide">{plural(shown.length, 'row')}</span>
        <IconButton icon="top" label="Go to the start" onClick={() => list.scrollToIndex(0)} />
        <IconButton icon="bottom" label="Go to the end" onClick={toEnd} />
      </div>
      <Scrollable
        class="scroller transcript"
        label="Transcript"
        onScroll={({ scrollTop, scrollHeight, clientHeight }) => {
          isAtEnd.current = scrollTop > 0 && scrollHeight - scrollTop - clientHeight < 4
        }}
      >
        <div ref={body} class="rows" style={{ height: `${list.getTotalSize()}px` }}>
          {list.getVirtualItems().map(({ index: at, start }) => {
            const index = shown[at] as number
            const { id } = rows[index] as Row
            return (
              <div
                key={id}
                ref={list.measureElement}
                data-index={at}
                class={classes('row', index === targetIndex && 'row-target')}
                aria-current={index === targetIndex || undefined}
                style={{ top: `${start - list.options.scrollMargin}px` }}
              >
                <TranscriptRow
                  transcript={transcript}
                  index={index}
                  cache={cache}
                  family={familyOf(session)}
                  isOpen={isOpen(index)}
                  onToggle={() => setChosen(new Map(chosen).set(id, !isOpen(index)))}
                  find={index === targetIndex ? find : undefined}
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
