/** What an agent's lane shows, with the times parsed once. */

import type { Agent, MarkKind } from 'sidetrace'
import { causeOf, costOf } from '../agent/rebuilds.js'
import { cached } from '../lib/collections.js'
import { duration, tokens } from '../lib/format.js'
import { MARKS } from '../lib/labels.js'
import { resultNote } from '../profile/figures.js'

export type MomentKind = MarkKind | 'call' | 'error' | 'skill' | 'compaction' | 'rebuild'

export interface Span {
  start: number
  end: number
}

export interface Moment extends Span {
  kind: MomentKind
  title: string
  detail: string | null
  rowId: string | null
}

export const momentsOf = cached((agent: Agent): Moment[] => {
  const moments: Moment[] = []
  const add = (time: string | null, moment: Omit<Moment, keyof Span>, lastsMs = 0) => {
    if (time) moments.push({ ...moment, start: Date.parse(time), end: Date.parse(time) + lastsMs })
  }
  for (const call of agent.toolCalls) {
    const { id, name, target, startedAt, durationMs, isError, error } = call
    const title = [isError ? `${name} failed` : name, durationMs !== null && duration(durationMs), resultNote(call)]
      .filter(Boolean)
      .join(', ')
    add(startedAt, { kind: isError ? 'error' : 'call', title, detail: error ?? target, rowId: id }, durationMs ?? 0)
  }
  for (const { canonicalName, source, ok, args, timestamp, rowId, reloads } of agent.skills ?? []) {
    add(timestamp, { kind: 'skill', title: `Skill ${canonicalName}, ${ok ? source : 'failed'}`, detail: args, rowId })
    for (const reload of reloads) {
      const title = `Skill ${canonicalName}, ${source} again`
      add(reload.timestamp, { kind: 'skill', title, detail: null, rowId: reload.rowId })
    }
  }
  for (const { timestamp, tokensBefore, rowId } of agent.context?.compactions ?? []) {
    const title = tokensBefore === null ? 'Compacted' : `Compacted at ${tokens(tokensBefore)}`
    add(timestamp, { kind: 'compaction', title, detail: null, rowId })
  }
  for (const rebuild of agent.cacheRebuilds) {
    const title = `Cache rebuilt ${causeOf(rebuild, agent)}`
    add(rebuild.timestamp, { kind: 'rebuild', title, detail: costOf(rebuild), rowId: rebuild.rowId })
  }
  for (const { kind, timestamp, text, rowId } of agent.marks) {
    // A report from a newer version can hold marks that have no shape here.
    if (Object.hasOwn(MARKS, kind)) add(timestamp, { kind, title: MARKS[kind], detail: text, rowId })
  }
  return moments
})

export const kindsOf = cached((agent: Agent) => new Set(momentsOf(agent).map(({ kind }) => kind)))

/** Its runs. An unfinished one reaches to its last activity. */
export const spansOf = cached((agent: Agent): Span[] => {
  const spanOf = ({ startedAt, endedAt }: Pick<Agent, 'startedAt' | 'endedAt'>): Span[] => {
    if (!startedAt) return []
    const start = Date.parse(startedAt)
    return [{ start, end: Math.max(start, Date.parse(endedAt ?? agent.endedAt ?? startedAt)) }]
  }
  const runs = agent.runs.flatMap(spanOf)
  return runs.length > 0 ? runs : spanOf(agent)
})

/** Every instant at which the agent is known to have done something. */
export const activityOf = cached((agent: Agent): number[] => [
  ...[...spansOf(agent), ...momentsOf(agent)].flatMap(({ start, end }) => [start, end]),
  ...(agent.context?.series ?? []).flatMap(({ timestamp }) => (timestamp ? Date.parse(timestamp) : [])),
])
