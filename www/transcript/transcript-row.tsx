import { useEffect, useRef, useState } from 'preact/hooks'
import type { Row, RowKind, Transcript } from 'sidetrace'
import type { Family } from '../lib/family.js'
import { classes, dateAndClock, duration, exactClock } from '../lib/format.js'
import { toAgent } from '../state/route.js'
import { Callout } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { StatusIcon } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { type BodyCache, useBody } from './bodies.js'
import { Parts, RawRecords } from './parts.js'

const TITLES: Record<RowKind, string> = {
  prompt: 'Prompt',
  text: 'Reply',
  thinking: 'Thinking',
  tool: 'Tool',
  skill: 'Skill',
  compaction: 'Compaction',
  error: 'Error',
  answer: 'Answer',
  vote: 'Vote',
  event: 'Event',
}

/** A longer target may be clipped in the row's head. */
const MOST_HEAD_CHARS = 32

interface Props {
  transcript: Transcript
  index: number
  cache: BodyCache
  family: Family
  isOpen: boolean
  onToggle: () => void
  /** Text to highlight, in the row that a search led to. */
  find: string | undefined
}

export function TranscriptRow({ transcript, index, cache, family, isOpen, onToggle, find }: Props) {
  const row = transcript.rows[index] as Row
  const [isRaw, setRaw] = useState(false)
  const { body, error } = useBody(transcript, index, cache, isOpen)
  const content = useRef<HTMLDivElement>(null)
  useEffect(() => (find && content.current ? highlight(content.current, find) : undefined), [find, body, isOpen, isRaw])
  const isCall = row.kind === 'tool'
  // What was searched for may lie past the cut.
  const limit = find ? Infinity : undefined
  // The head of a call already shows its target.
  const parts = body?.parts.filter((part) => !(isCall && part.type === 'plain' && isInHead(part.text, row))) ?? []

  return (
    <>
      <div
        class={classes('row-head', `row-${row.label === 'Skill' ? 'skill' : row.kind}`, row.isError && 'row-failed')}
      >
        <button type="button" aria-expanded={isOpen} onClick={onToggle}>
          <time class="faint wide" title={dateAndClock(row.timestamp)}>
            {row.timestamp && exactClock(row.timestamp)}
          </time>
          <Icon name="chevron" tone="faint" />
          <span class="row-label">{row.label ?? TITLES[row.kind]}</span>
          {row.isError && <Icon name="error" tone="error" label="failed" />}
          <span class={classes('clip rest muted', isCall && 'mono')}>{(!isOpen || isCall) && row.preview}</span>
        </button>
        {family.startedBy(row.toolUseId).map((agent) => (
          <Go key={agent.id} class="line" to={toAgent(agent.id)}>
            <StatusIcon agent={agent} /> {family.labelOf(agent.id)} <Icon name="arrow" />
          </Go>
        ))}
        {isOpen && (
          <button
            type="button"
            class="raw"
            aria-pressed={isRaw}
            title="The record as logged"
            onClick={() => setRaw(!isRaw)}
          >
            Raw
          </button>
        )}
        <span class="row-time faint">
          {isCall && (row.durationMs === null ? 'no result' : duration(row.durationMs))}
        </span>
      </div>
      {isOpen && (
        <div class={`row-body body-${row.kind}`} ref={content}>
          {error && <Callout severity="warning">{error}</Callout>}
          {!body && <p class="muted">{row.preview}</p>}
          {body && isRaw && <RawRecords lines={body.raw} />}
          {body && !isRaw && <Parts parts={parts} limit={limit} />}
          {body && !isRaw && body.result.length > 0 && (
            <div class={classes('result', row.isError && 'result-failed')}>
              <Parts parts={body.result} limit={limit} />
            </div>
          )}
        </div>
      )}
    </>
  )
}

function isInHead(text: string, row: Row): boolean {
  return text === row.preview && text.length <= MOST_HEAD_CHARS
}

/** Marks `text` without touching the DOM, where the browser can, and returns what clears the marks. */
function highlight(root: HTMLElement, text: string): (() => void) | undefined {
  if (!('highlights' in CSS)) return
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu')
  const marks = new Highlight()
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + match.length)
      marks.add(range)
    }
  }
  CSS.highlights.set('found', marks)
  return () => CSS.highlights.delete('found')
}
