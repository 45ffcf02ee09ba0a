/** The links between a dispatch and the run that it began. Runs are numbered from 1. */

import type { Agent, Row } from 'sidetrace'
import type { Family } from '../lib/family.js'
import { type Route, toAgent, toRow } from '../state/route.js'

/** The start of a run, or the overview of an agent that has no transcript. */
export function toRun(agent: Agent, number: number): Route {
  if (agent.files.length === 0) return toRow(agent.id, null)
  return { ...toAgent(agent.id), view: 'transcript', run: String(number) }
}

/** The call that began a run, if it is known. */
export function toDispatch(family: Family, agent: Agent, number: number): Route | null {
  const run = agent.runs[number - 1]
  const caller = run?.toolUseId ? family.callerOf(agent, run) : undefined
  return caller && caller.files.length > 0 ? toRow(caller.id, run?.toolUseId) : null
}

/** For each run, the index of its first row. A run that logged nothing has that of the next, or is left out. */
export function runStarts({ runs }: Agent, rows: readonly Row[]): number[] {
  const starts = [0]
  for (const [index, { timestamp }] of rows.entries()) {
    const hasBegun = (startedAt?: string | null) => startedAt && timestamp && startedAt <= timestamp
    while (hasBegun(runs[starts.length]?.startedAt)) starts.push(index)
  }
  return starts
}
