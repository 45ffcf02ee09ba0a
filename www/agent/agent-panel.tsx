/** The selected agent. It is the same view for main and for an agent at any depth. */

import type { TargetedKeyboardEvent, TargetedPointerEvent } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Agent, Library, Session } from 'sidetrace'
import { clamp } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { classes, count } from '../lib/format.js'
import { here, navigate, route, toAgent, toRow } from '../state/route.js'
import { Store, useStore } from '../state/store.js'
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
  const { session, agent, hasTranscripts } = props
  const place = useStore(route)
  const percent = useStore(height)
  const [isFull, setFull] = useState(false)
  const panel = useRef<HTMLElement>(null)
  const family = familyOf(session)
  const label = family.labelOf(agent.id)
  const ancestors = family.ancestorsOf(agent)
  const view = hasTranscripts && place.view === 'transcript' ? 'transcript' : 'overview'
  const tabs = [
    { id: 'overview', title: 'Overview' },
    ...(hasTranscripts ? [{ id: 'transcript', title: 'Transcript' }] : []),
  ]
  const dispatch = agent.runs[0]?.toolUseId
  const close = () => navigate(here({ agent: undefined, row: undefined, view: undefined }))
  useShortcut('Escape', close)

  // Closing hands the focus back to what opened it.
  useLayoutEffect(() => {
    const opener = document.activeElement
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }))
  }, [])
  // A link inside the panel is gone once it has been followed, and the focus would go with it.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) panel.current?.focus()
  }, [agent.id, view])

  return (
    <section
      ref={panel}
      class={classes('panel', isFull && 'panel-full')}
      aria-label="Selected agent"
      tabIndex={-1}
      style={{ '--height': `${percent}%` }}
    >
      <Splitter percent={percent} />
      <div class="panel-head">
        <div class="panel-title">
          <nav class="crumbs" aria-label="Ancestors">
            {ancestors.length > MOST_ANCESTORS && (
              <span class="faint">{count(ancestors.length - MOST_ANCESTORS)} above</span>
            )}
            {ancestors.slice(-MOST_ANCESTORS).map(({ id }) => (
              <Go key={id} class="clip" to={toAgent(id)}>
                {family.labelOf(id)}
              </Go>
            ))}
          </nav>
          <StatusIcon agent={agent} />
          <h2 class="name">{label}</h2>
          {agent.subagentType && agent.subagentType !== label && <span class="tag">{agent.subagentType}</span>}
          <span class="muted clip rest wide">{agent.description}</span>
        </div>
        <Tabs
          label="Agent"
          tabs={tabs}
          current={view}
          onSelect={(id) => navigate(here({ view: id, row: undefined }))}
        />
        <span class="spacer">
          {hasTranscripts && agent.parentId && dispatch && (
            <Go to={toRow(agent.parentId, dispatch)}>Go to its dispatch</Go>
          )}
        </span>
        <span class="panel-buttons">
          <IconButton
            icon={isFull ? 'shrink' : 'expand'}
            label={isFull ? 'Restore' : 'Maximise'}
            onClick={() => setFull(!isFull)}
          />
          <IconButton icon="close" label="Close the agent" onClick={close} />
        </span>
      </div>
      <Body key={agent.id} {...props} view={view} />
    </section>
  )
}

function Body({ library, session, agent, hasTranscripts, view }: Props & { view: 'overview' | 'transcript' }) {
  const { row, find } = useStore(route)
  // The overview needs only two rows, so a file that grows is read again for it only when those change.
  const version = view === 'transcript' ? agent : `${agent.prompt?.rowId} ${agent.result?.rowId}`
  const reading = useTranscript(library, session.id, agent.id, hasTranscripts ? version : null)
  return (
    <div class="panel-body" role="tabpanel" aria-label={view}>
      {view === 'transcript' ? (
        <TranscriptView {...reading} session={session} target={row} find={find} />
      ) : (
        <AgentOverview session={session} agent={agent} transcript={hasTranscripts ? reading.transcript : undefined} />
      )}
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
