/** What the figures know about a row and the log does not say: why a finding or a piece of advice leads to it. */

import type { Agent, Compaction, FindingKind, Row, Session, Transcript } from 'sidetrace'
import { causeOf, costOf } from '../agent/rebuilds.js'
import { callsOf } from '../lib/calls.js'
import { groupBy, sorted } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { categoryName, costText, dollars, plural, tokens } from '../lib/format.js'
import { Icon } from '../ui/icon.js'

interface Note {
  rowId: string | null
  title: string
  detail: string
}

/** The row of any other finding is its own evidence, as an error is, or has a note of its own. */
const EXPLAINED = new Set<FindingKind>(['context-full', 'compacted', 'skill-repeated'])
const MOST_CATEGORIES = 3

/** By the index of their row. */
export function notesIn(session: Session, agent: Agent, transcript: Transcript): Map<number, Note[]> {
  const rebuilds = agent.cacheRebuilds.map((rebuild) => ({
    rowId: rebuild.rowId,
    title: `Cache rebuilt ${causeOf(rebuild, agent)}.`,
    detail: `${costOf(rebuild)}.`,
  }))
  const compactions = agent.context?.compactions.flatMap((compaction) => beforeCompaction(compaction, agent)) ?? []
  const notes = [...findingsOn(session, agent, transcript), ...rebuilds, ...compactions]
  return groupBy(notes, ({ rowId }) => transcript.indexOf(rowId ?? ''))
}

export function RowNotes({ notes = [] }: { notes: readonly Note[] | undefined }) {
  return (
    <>
      {notes.map(({ title, detail }) => (
        <p key={title} class="row-note" role="note">
          <Icon name="info" />
          <span>
            <strong>{title}</strong> {detail}
          </span>
        </p>
      ))}
    </>
  )
}

function findingsOn(session: Session, agent: Agent, transcript: Transcript): Note[] {
  const rowOf = (rowId: string | null) => transcript.rows[transcript.indexOf(rowId ?? '')]
  const isCompaction = (rowId: string | null) => agent.context?.compactions.some((one) => one.rowId === rowId)
  return session.findings
    .filter(({ agentId, kind, rowId }) => agentId === agent.id && EXPLAINED.has(kind) && !isCompaction(rowId))
    .map(({ kind, message, rowId }) => ({
      rowId,
      title: `${familyOf(session).labelOf(agent.id)} ${message}.`,
      detail: kind === 'skill-repeated' ? '' : `${peakOf(agent)} ${loadOf(agent, rowOf(rowId))}`,
    }))
}

function peakOf({ context, profile, cost }: Agent): string {
  if (!context) return ''
  const parts = largestParts(Object.entries(profile?.peakTokens ?? {}))
  const spent = cost.usd > 0 ? ` The agent cost ${costText(cost)} in all.` : ''
  return `Its context peaked at ${tokens(context.peakTokens)} tokens${parts && ` (${parts})`}.${spent}`
}

function largestParts(sizes: [category: string, size: number][]): string {
  return sorted(sizes, ([, size]) => size, true)
    .filter(([, size]) => size > 0)
    .slice(0, MOST_CATEGORIES)
    .map(([category, size]) => `${categoryName(category).toLowerCase()} ${tokens(size)}`)
    .join(', ')
}

/** What the row added to the context. Only a call has figures of its own, so anything else gets those of its source. */
function loadOf(agent: Agent, row: Row | undefined): string {
  const call = callsOf(agent).get(row?.toolUseId ?? '')
  const costing = (usd: number | null) => (usd ? `, which cost ${dollars(usd)} to write and carry.` : '.')
  if (call?.resultTokens) {
    return `This result added ${call.isEstimate ? 'about ' : ''}${tokens(call.resultTokens)}${costing(call.carryUsd)}`
  }
  const source = agent.profile?.rows.find(({ rowId, category }) => rowId === row?.id && category !== 'output')
  if (!source) return ''
  const what = source.loads > 1 ? `This is the largest of ${plural(source.loads, 'load')} that` : 'This'
  return `${what} added about ${tokens(source.tokens)}${costing(source.usd)}`
}

function beforeCompaction({ rowId, timestamp, isAutomatic }: Compaction, { context, profile }: Agent): Note[] {
  if (!context || !profile || !timestamp) return []
  const last = context.series.findLastIndex((sample) => sample.timestamp !== null && sample.timestamp <= timestamp)
  const parts = largestParts(Object.entries(profile.stack).map(([category, sizes]) => [category, sizes[last] ?? 0]))
  if (!parts) return []
  const count = context.compactions.length
  const summaries = count > 1 ? `The summaries of its ${plural(count, 'compaction')}` : 'The summary'
  const cost = profile.usd.summary
    ? ` ${summaries} cost ${dollars(profile.usd.summary)} in the requests that are logged.`
    : ''
  const title = isAutomatic ? 'The context ran out here.' : 'The context was compacted here.'
  return [{ rowId, title, detail: `The largest parts of the request before: ${parts}.${cost}` }]
}
