import { useEffect, useRef, useState } from 'preact/hooks'
import type { Agent, Compaction, Row, RowKind, Sample, Session, Transcript } from 'sidetrace'
import { callsOf } from '../lib/calls.js'
import { cached } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import {
  addedTextName,
  classes,
  dateAndClock,
  duration,
  exactClock,
  tokens,
  withoutColours,
  withoutMarkdown,
} from '../lib/format.js'
import { resultNote } from '../profile/figures.js'
import { Callout } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { StatusIcon } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { Target } from '../ui/target.js'
import { type BodyCache, useBody } from './bodies.js'
import { highlight } from './matches.js'
import { Parts, RawRecords } from './parts.js'
import { toRun } from './places.js'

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
/** A result of this size stands out from the rest. */
const LARGE_TOKENS = 5000

const compactionsOf = cached(({ context }: Agent) => new Map(context?.compactions.map((one) => [one.rowId, one])))

const skillCallsOf = cached(
  ({ skills }: Agent) => new Set<string | null>(skills?.flatMap(({ toolUseId }) => toolUseId ?? [])),
)

const namesIn = cached(({ agents }: Session) => new Set(agents.map(({ name }) => name)))

interface Props {
  session: Session
  agent: Agent
  transcript: Transcript
  index: number
  cache: BodyCache
  isOpen: boolean
  onToggle: () => void
  /** Text to highlight, in the row that a search led to. */
  find: string | undefined
}

export function TranscriptRow({ session, agent, transcript, index, cache, isOpen, onToggle, find }: Props) {
  const family = familyOf(session)
  const row = transcript.rows[index] as Row
  const [isRaw, setRaw] = useState(false)
  const { body, error } = useBody(transcript, index, cache, isOpen)
  const content = useRef<HTMLDivElement>(null)
  useEffect(() => (find && content.current ? highlight(content.current, find) : undefined), [find, body, isOpen, isRaw])
  const name = `${agent.id} ${row.id}`
  const isCall = row.kind === 'tool'
  const call = callsOf(agent).get(row.toolUseId ?? '')
  const compaction = row.kind === 'compaction' ? compactionsOf(agent).get(row.id) : undefined
  // What was searched for may lie past the cut.
  const limit = find ? Infinity : undefined
  // The head of a call already shows its target.
  const parts = body?.parts.filter((part) => !(isCall && part.type === 'plain' && isInHead(part.text, row))) ?? []

  return (
    <>
      <div
        class={classes(
          'row-head',
          `row-${skillCallsOf(agent).has(row.toolUseId) ? 'skill' : row.kind}`,
          row.isError && 'row-failed',
        )}
      >
        <button type="button" aria-expanded={isOpen} onClick={onToggle}>
          <time class="faint wide" title={dateAndClock(row.timestamp)}>
            {row.timestamp && exactClock(row.timestamp)}
          </time>
          <Icon name="chevron" tone="faint" />
          <span class={classes('row-label', !startsWithName(row, session) && 'capital')}>{labelOf(row)}</span>
          {row.isError && <Icon name="error" tone="error" label="failed" />}
          {isCall ? (
            <span class="line rest muted mono">
              <Target text={row.preview} project={session.project} />
            </span>
          ) : (
            <span class="clip rest muted">
              {compaction ? sizesOf(compaction, agent) : !isOpen && withoutMarkdown(withoutColours(row.preview))}
            </span>
          )}
        </button>
        {family.startedBy(row.toolUseId).map((started) => (
          <Go
            key={started.id}
            class="line"
            to={toRun(started, started.runs.findIndex((run) => run.toolUseId === row.toolUseId) + 1)}
          >
            <StatusIcon agent={started} /> {family.labelOf(started.id)} <Icon name="arrow" />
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
        {call?.resultTokens != null && (
          <span
            class={classes('row-tokens', call.resultTokens < LARGE_TOKENS && 'faint')}
            title={`Its result: ${resultNote(call)}`}
          >
            {call.isEstimate && '~'}
            {tokens(call.resultTokens)}
            <span class="wide faint"> tokens</span>
          </span>
        )}
        <span class="row-time faint">
          {isCall && (row.durationMs === null ? 'no result' : duration(row.durationMs))}
        </span>
      </div>
      {isOpen && (
        <div class={`row-body body-${row.kind}`} ref={content}>
          {error && <Callout severity="warning">{error}</Callout>}
          {!body && <p class="muted">{row.preview}</p>}
          {body && isRaw && <RawRecords name={`${name} raw`} lines={body.raw} />}
          {body && !isRaw && <Parts name={name} parts={parts} limit={limit} />}
          {body && !isRaw && body.result.length > 0 && (
            <div class={classes('result', row.isError && 'result-failed')}>
              <Parts name={`${name} result`} parts={body.result} limit={limit} keepsEnd={row.isError} />
            </div>
          )}
        </div>
      )}
    </>
  )
}

/** Text that a program added is labelled with the name of its record, such as `skill_listing`. */
function labelOf({ kind, label }: Row): string {
  if (label === null) return TITLES[kind]
  return kind !== 'tool' && kind !== 'skill' && /^[a-z]+(_[a-z]+)+$/.test(label) ? addedTextName(label) : label
}

/** The name of a tool or an agent, or an agent's path, is shown as it is spelled. */
function startsWithName({ kind, label }: Row, session: Session): boolean {
  return kind === 'tool' || label?.[0] === '/' || namesIn(session).has(label?.split(/,? /)[0] ?? '')
}

/** Where the size after it is not logged, that of the next request is the nearest fact. */
function sizesOf({ isAutomatic, tokensBefore, tokensAfter, timestamp }: Compaction, { context }: Agent): string {
  const isLater = (sample: Sample) => timestamp !== null && sample.timestamp !== null && sample.timestamp > timestamp
  const next = tokensAfter === null && context?.series.find(isLater)
  const sizes = [
    tokensBefore !== null && `from ${tokens(tokensBefore)}`,
    tokensAfter !== null && `to ${tokens(tokensAfter)}`,
  ]
  const change = sizes.filter(Boolean).join(' ')
  const logged = `${isAutomatic ? 'Automatic' : 'On request'}, ${change ? `${change} tokens` : 'with no size logged'}`
  return next ? `${logged}; the next request had ${tokens(next.tokens)}` : logged
}

function isInHead(text: string, row: Row): boolean {
  return text === row.preview && text.length <= MOST_HEAD_CHARS
}
