/** What a caller says about which requests count, checked and put in the engine's terms. */

import type { Moment, Scope } from '../api.js'
import { isSpendKey, isValueKey, SPEND_KEYS } from '../display/spend.js'
import { readSpan } from '../display/typed-dates.js'
import { badInput } from '../input/capture.js'
import type { LimitWindow, RequestFilter, SessionPart, SessionSummary, SpendKey } from '../model.js'
import { dayNamer, startOfDay } from './time-zones.js'

const DAY = /^\d{4}-\d\d-\d\d$/
const DAY_MS = 86_400_000
const KEYS = Object.keys(SPEND_KEYS)

export const ALL_REQUESTS: RequestFilter = { sinceMs: null, beforeMs: null, values: [], windows: [] }

/** `filter`, narrowed further by `scope`. */
export function narrowed(filter: RequestFilter, scope: Scope, windows: () => readonly LimitWindow[]): RequestFilter {
  const { since, until, where = {}, limit, timeZone } = scope
  const starts = [filter.sinceMs ?? [], since === undefined ? [] : edgesOf(since, timeZone).start].flat()
  const ends = [filter.beforeMs ?? [], until === undefined ? [] : edgesOf(until, timeZone).end].flat()
  const given = Object.entries(where).filter(([, value]) => value !== undefined)
  const values = given.map(([key, value]): [SpendKey, string | null] => {
    if (isValueKey(key)) return [key, value]
    throw badInput(key, `one of ${KEYS.filter(isValueKey).join(', ')}`)
  })
  return {
    sinceMs: starts.length > 0 ? Math.max(...starts) : null,
    beforeMs: ends.length > 0 ? Math.min(...ends) : null,
    values: [...filter.values, ...values],
    windows: limit === undefined ? filter.windows : withFirst(limit, windows()),
  }
}

export function readKeys(by: string | readonly string[]): SpendKey[] {
  const keys: readonly string[] = typeof by === 'string' ? by.split(',') : by
  if (!Array.isArray(keys)) throw badInput(by, `a list of keys out of ${KEYS.join(', ')}`)
  return [...new Set(keys)].map((key) => {
    if (isSpendKey(key)) return key
    throw badInput(key, `one of ${KEYS.join(', ')}`)
  })
}

/** The summaries of the sessions that have a part, each with the figures of that part. */
export function withParts(wholes: readonly SessionSummary[], parts: readonly SessionPart[]): SessionSummary[] {
  const partOf = new Map(parts.map(({ sessionId, part }) => [sessionId, part]))
  return wholes.flatMap((summary) => {
    const part = partOf.get(summary.id)
    if (part === undefined) return []
    return part ? { ...summary, ...part, whole: { usage: summary.usage, cost: summary.cost } } : summary
  })
}

/** Those that overlap the filter's range and concern any of these sessions. A window's figures are always whole. */
export function windowsUnder(
  windows: readonly LimitWindow[],
  { sinceMs, beforeMs }: RequestFilter,
  sessionIds: readonly string[] | undefined,
): LimitWindow[] {
  const chosen = sessionIds && new Set(sessionIds)
  return windows.filter(
    (window) =>
      (sinceMs === null || Date.parse(window.resetsAt) > sinceMs) &&
      (beforeMs === null || Date.parse(window.startedAt) < beforeMs) &&
      (!chosen || [...window.sessionIds, ...window.refusedSessionIds].some((id) => chosen.has(id))),
  )
}

function withFirst(id: string, windows: readonly LimitWindow[]): LimitWindow[] {
  const first = windows.find((window) => window.id === id)
  if (!first) throw badInput(id, 'the id of one of limits()')
  const overlaps = ({ startedAt, resetsAt }: LimitWindow) => startedAt <= first.resetsAt && resetsAt >= first.startedAt
  return [first, ...windows.filter((window) => window !== first && overlaps(window))]
}

/** Where a day or a moment begins, and where what follows it does. The two are the same for a moment. */
function edgesOf(moment: Moment, timeZone: string | undefined): { start: number; end: number } {
  const expected = 'a day such as 2026-03-01, a time such as 2026-03-01T14:30Z, a Date or milliseconds'
  if (typeof moment !== 'string') {
    const time = Math.ceil(Number(moment))
    if (!Number.isSafeInteger(time)) throw badInput(moment, expected)
    return { start: time, end: time }
  }
  const span = readSpan(moment)
  if (!span) throw badInput(moment, expected)
  if (!DAY.test(moment)) return { start: span.start, end: span.end > span.start ? span.end + 1 : span.end }
  const dayOf = dayNamer(timeZone)
  const next = new Date(Date.parse(moment) + DAY_MS).toISOString().slice(0, 10)
  return { start: startOfDay(moment, dayOf), end: startOfDay(next, dayOf) }
}
