/** An agent's transcript. Only the rows in view are drawn, and only their bodies are read. */

import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Row, RowKind, Session, Transcript } from 'sidetrace'
import { familyOf } from '../lib/family.js'
import { classes, plural } from '../lib/format.js'
import { Callout, Empty, Scrollable } from '../ui/blocks.js'
import { Choice, IconButton, Switch } from '../ui/controls.js'
import { useVirtualList } from '../ui/hooks.js'
import type { BodyCache } from './bodies.js'
import { TranscriptRow } from './transcript-row.js'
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
  /** The row or call to go to. */
  target: string | undefined
  find: string | undefined
}

export function TranscriptView({ transcript, error, ...props }: Props & Reading) {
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

  // Rows change height as their bodies arrive, and a live transcript grows. So the view is held at the target, or at
  // the end, until the user moves it.
  const anchor = useRef<number | 'end' | null>(null)
  const hold = (at: typeof anchor.current) => {
    anchor.current = at
    if (at === 'end') list.scrollToIndex(shown.length - 1, { align: 'end' })
    else if (at !== null && shown.includes(at)) list.scrollToIndex(shown.indexOf(at), { align: 'start' })
  }
  useLayoutEffect(() => {
    if (targetIndex < 0) return
    if (!shown.includes(targetIndex)) setFilter('all')
    hold(targetIndex)
  }, [targetIndex])
  useEffect(() => hold(anchor.current), [shown, list.getTotalSize(), list.scrollRect?.height])
  const letGo = () => {
    anchor.current = null
    list.cancelScroll()
  }
  const lastTop = useRef(0)
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: Element) => {
    if (scrollTop > lastTop.current && scrollHeight - scrollTop - clientHeight < 2) anchor.current ??= 'end'
    lastTop.current = scrollTop
  }

  return (
    <>
      <div class="toolbar">
        <Choice label="Rows" options={Object.keys(FILTERS) as Filter[]} value={filter} onChange={setFilter} />
        <Switch label="Open calls" isOn={areCallsOpen} onChange={setCallsOpen} />
        <span class="spacer" />
        <span class="faint wide">{plural(shown.length, 'row')}</span>
        <IconButton icon="top" label="Go to the start" onClick={() => hold(shown[0] ?? null)} />
        <IconButton icon="bottom" label="Go to the end" onClick={() => hold('end')} />
      </div>
      <Scrollable class="scroller transcript" label="Transcript" onScroll={onScroll} onInput={letGo}>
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
