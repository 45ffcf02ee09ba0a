/** The selected agent. It is the same view for main and for an agent at any depth. */

import type { ComponentChildren, TargetedKeyboardEvent, TargetedPointerEvent } from 'preact'
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import type { Agent, Library, Session } from 'sidetrace'
import { clamp } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { classes, count } from '../lib/format.js'
import { here, navigate, route, toAgent, visit } from '../state/route.js'
import { Store, useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { runStarts, toDispatch } from '../transcript/places.js'
import { TranscriptView } from '../transcript/transcript-view.js'
import { useTranscript } from '../transcript/use-transcript.js'
import { Go, IconButton, Tabs } from '../ui/controls.js'
import { StatusIcon } from '../ui/figures.js'
import { useShortcut } from '../ui/hooks.js'
import { AgentOverview } from './agent-overview.js'

const MOST_ANCESTORS = 4

/** The panel's share of the window's height, in percent. */
const height = new Store(48)

interface Props {
  library: Library
  session: Session
  agent: Agent
  hasTranscripts: boolean
}

export function AgentPanel(props: Props) {
  const percent = useStore(height)
  const [isFull, setFull] = useViewState('panel maximised', false)
  const panel = useFocusInside()
  const close = () => {
    navigate({ ...toAgent(undefined), view: undefined })
    setFull(false)
  }
  useShortcut('Escape', close)
  return (
    <section
      ref={panel}
      class={classes('panel', isFull && 'panel-full')}
      aria-label="Selected agent"
      tabIndex={-1}
      style={{ '--height': `${percent}%` }}
    >
      <Splitter percent={percent} />
      <Contents key={props.agent.id} {...props}>
        <IconButton
          icon={isFull ? 'shrink' : 'expand'}
          label={isFull ? 'Restore' : 'Maximise'}
          onClick={() => setFull(!isFull)}
        />
        <IconButton icon="close" label="Close the agent" onClick={close} />
      </Contents>
    </section>
  )
}

/** A link that leads to the panel takes the focus there, and closing hands it back to where it came from. */
function useFocusInside() {
  const panel = useRef<HTMLElement>(null)
  const opener = useRef<Element | null>(null)
  const { count } = useStore(visit)
  useLayoutEffect(() => {
    const focused = document.activeElement
    if (panel.current?.contains(focused)) return
    // A link inside the panel is gone once it has been followed, and the focus would go with it.
    if (focused !== document.body) opener.current = focused
    if (focused === document.body || focused?.localName === 'a') panel.current?.focus()
  }, [count])
  useLayoutEffect(
    () => () =>
      queueMicrotask(() => opener.current instanceof HTMLElement && opener.current.focus({ preventScroll: true })),
    [],
  )
  return panel
}

/** `children` are the panel's own buttons. */
function Contents({ library, session, agent, hasTranscripts, children }: Props & { children: ComponentChildren }) {
  const place = useStore(route)
  const view = hasTranscripts && place.view === 'transcript' ? 'transcript' : 'overview'
  // The overview needs only two rows, so a file that grows is read again for it only when those change.
  const version = view === 'transcript' ? agent : `${agent.prompt?.rowId} ${agent.result?.rowId}`
  const reading = useTranscript(library, session.id, agent.id, hasTranscripts ? version : null)
  const transcript = hasTranscripts ? reading.transcript : undefined

  const starts = useMemo(() => runStarts(agent, transcript?.rows ?? []), [agent, transcript])
  const target = place.row ? (transcript?.indexOf(place.row) ?? -1) : (starts[Number(place.run) - 1] ?? -1)
  const run = Number(place.run) || Math.max(starts.findLastIndex((start) => start <= target) + 1, 1)
  const dispatch = hasTranscripts && toDispatch(familyOf(session), agent, run)
  const tabs = [
    { id: 'overview', title: 'Overview' },
    ...(hasTranscripts ? [{ id: 'transcript', title: 'Transcript' }] : []),
  ]
  return (
    <>
      <div class="panel-head">
        <Title session={session} agent={agent} />
        <Tabs
          label="Agent"
          tabs={tabs}
          current={view}
          onSelect={(id) => id === view || navigate(here({ view: id, row: undefined, run: undefined }))}
        />
        <span class="spacer">
          {dispatch && <Go to={dispatch}>{run > 1 ? `Go to the dispatch of run ${run}` : 'Go to its dispatch'}</Go>}
        </span>
        <span class="panel-buttons">{children}</span>
      </div>
      <div class="panel-body" role="tabpanel" aria-label={view}>
        {view === 'transcript' ? (
          <TranscriptView {...reading} session={session} agent={agent} target={target} runStarts={starts} />
        ) : (
          <AgentOverview session={session} agent={agent} transcript={transcript} />
        )}
      </div>
    </>
  )
}

function Title({ session, agent }: { session: Session; agent: Agent }) {
  const family = familyOf(session)
  const ancestors = family.ancestorsOf(agent)
  const type = family.typeBeside(agent)
  const shortLabel = (one: Agent) => [family.nameOf(one), family.numberOf(one)].filter(Boolean).join(' ')
  return (
    <div class="panel-title">
      <nav class="crumbs" aria-label="Ancestors">
        {ancestors.length > MOST_ANCESTORS && (
          <span class="faint">{count(ancestors.length - MOST_ANCESTORS)} above</span>
        )}
        {ancestors.slice(-MOST_ANCESTORS).map((ancestor) => (
          <Go key={ancestor.id} class="clip" to={toAgent(ancestor.id)}>
            {shortLabel(ancestor)}
          </Go>
        ))}
      </nav>
      <StatusIcon agent={agent} />
      <h2 class="name">{shortLabel(agent)}</h2>
      {type && <span class="tag clip">{type}</span>}
      <span class="muted clip rest wide">{agent.description}</span>
    </div>
  )
}

function Splitter({ percent }: { percent: number }) {
  const resize = (next: number) => height.set(clamp(Math.round(next * 10) / 10, 15, 90))
  const onPointerMove = ({ currentTarget, pointerId, clientY }: TargetedPointerEvent<HTMLElement>) => {
    const box = currentTarget.closest('.session')?.getBoundingClientRect()
    if (box && currentTarget.hasPointerCapture(pointerId)) resize(((box.bottom - clientY) / box.height) * 100)
  }
  const onKeyDown = ({ key }: TargetedKeyboardEvent<HTMLElement>) =>
    resize(percent + ({ ArrowUp: 5, ArrowDown: -5 }[key] ?? 0))
  return (
    <hr
      class="splitter"
      aria-label="Height of the panel"
      aria-valuenow={percent}
      tabIndex={0}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  )
}
