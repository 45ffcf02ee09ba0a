/** The words for what spend is grouped by, and for the windows of usage limits. */

import type { TableName } from '../api.js'
import type { Advice, LimitWindow, ProfileRow, SpendKey, Usage } from '../model.js'
import { count, dollars, duration, percent, plural, totalTokens, UNKNOWN } from './numbers.js'
import { sourceName } from './profile.js'
import { programs } from './programs.js'
import { clock, date, monthAndDay, monthAndYear } from './times.js'

/** Each key's title, and the name of the row that has no value for it. */
export const SPEND_KEYS: Record<SpendKey, { title: string; none: string }> = {
  day: { title: 'Day', none: 'No date' },
  week: { title: 'Week', none: 'No date' },
  month: { title: 'Month', none: 'No date' },
  project: { title: 'Project', none: 'No project' },
  branch: { title: 'Branch', none: 'No branch' },
  pr: { title: 'Pull request', none: 'No pull request' },
  model: { title: 'Model', none: 'No model' },
  program: { title: 'Program', none: 'No program' },
  'agent-type': { title: 'Agent type', none: 'No agent type' },
  owner: { title: 'Owner', none: 'No owner' },
}

export const TABLES: readonly TableName[] = ['sessions', 'agents', 'requests', 'calls', 'skills']

export const LIMITS_NOTE =
  'Shares are of the cost at API prices. Providers do not publish how they weigh tokens, and use elsewhere counts towards a limit too.'

/** In a filter, stands for having no value, such as no branch. */
export const NO_VALUE = '-'

const PERIOD_KEYS = ['day', 'week', 'month'] as const
const HELD = ['tool', 'skill', 'instruction']
const WEEK_MINUTES = 7 * 24 * 60

export type PeriodKey = (typeof PERIOD_KEYS)[number]
export type ValueKey = Exclude<SpendKey, PeriodKey>

export function isSpendKey(key: string): key is SpendKey {
  return Object.hasOwn(SPEND_KEYS, key)
}

export function isPeriodKey(key: string): key is PeriodKey {
  return PERIOD_KEYS.some((period) => period === key)
}

export function isValueKey(key: string): key is ValueKey {
  return isSpendKey(key) && !isPeriodKey(key)
}

export function periodName(key: PeriodKey, value: string): string {
  // Without an offset a time is read as local, so the day stays the same.
  const noon = `${daysIn(key, value).first}T12:00`
  if (key === 'month') return monthAndYear(noon)
  return `${key === 'week' ? 'Week of ' : ''}${date(noon)}`
}

/** The first and last day of a row's day, week or month. Days are read as UTC, so that no time zone comes in. */
export function daysIn(key: PeriodKey, value: string): { first: string; last: string } {
  const first = key === 'month' ? `${value}-01` : value
  const last = new Date(first)
  if (key === 'week') last.setUTCDate(last.getUTCDate() + 6)
  if (key === 'month') last.setUTCMonth(last.getUTCMonth() + 1, 0)
  return { first, last: last.toISOString().slice(0, 10) }
}

/** A report from a later release can name a program that this one does not know. */
export function programName(id: string): string {
  return programs.find((program) => program.id === id)?.name ?? id
}

/** `5 hours`, or `week, opus` for a model's own limit. */
export function limitName({ minutes, limit }: LimitWindow): string {
  let length = plural(minutes, 'minute')
  if (minutes % 60 === 0) length = plural(minutes / 60, 'hour')
  if (minutes % 1440 === 0) length = plural(minutes / 1440, 'day')
  if (minutes === WEEK_MINUTES) length = 'week'
  return limit ? `${length}, ${limit}` : length
}

/** `Jun 17 09:10 – 14:10`, in the reader's time zone, and with its year if that is not this one. */
export function limitSpan({ startedAt, resetsAt }: LimitWindow): string {
  const day = new Date(startedAt).getFullYear() === new Date().getFullYear() ? monthAndDay(startedAt) : date(startedAt)
  return `${day} ${clock(startedAt)} – ${timeAfter(startedAt, resetsAt)}`
}

/** When it was reached and what that meant, or null if it was not. */
export function limitOutcome({ isReached, startedAt, reachedAt, resetsAt, lockedOutMs }: LimitWindow): string | null {
  if (!isReached) return null
  if (!reachedAt) return 'reached'
  const when = `reached ${timeAfter(startedAt, reachedAt)}`
  if (lockedOutMs !== null) return `${when}, locked out for ${duration(lockedOutMs)}`
  return `${when}, ${duration(Math.max(Date.parse(resetsAt) - Date.parse(reachedAt), 0))} before the reset`
}

/** Some logs state only totals, over an unknown number of requests. */
export function requestCount(usage: Usage): string {
  return usage.requests === 0 && totalTokens(usage) > 0 ? UNKNOWN : count(usage.requests)
}

export function shareOf(usd: number, totalUsd: number): string {
  return totalUsd > 0 ? percent((100 * usd) / totalUsd) : ''
}

/** What a piece of advice would have saved of a window's cost, or else what its cause cost. */
export function adviceWorth({ savingUsd, usd }: Advice, windowUsd: number): string {
  if (savingUsd === null) return `Its cause cost ${dollars(usd)}.`
  return `It would have saved about ${dollars(savingUsd)}, or ${shareOf(savingUsd, windowUsd)}.`
}

/** The costliest first. */
export function costsByCategory(rows: readonly ProfileRow[]): [category: string, usd: number][] {
  return totalsBy(rows, ({ category }) => category)
}

/** The files, commands, skills and hooks that cost most to hold in the context. */
export function largestSources(rows: readonly ProfileRow[]): { name: string; usd: number }[] {
  const nameOf = (row: ProfileRow) => (HELD.includes(row.category) ? (row.target ?? sourceName(row)) : null)
  return totalsBy(rows, nameOf).map(([name, usd]) => ({ name, usd }))
}

function totalsBy(rows: readonly ProfileRow[], nameOf: (row: ProfileRow) => string | null): [string, number][] {
  const totals = new Map<string, number>()
  for (const row of rows) {
    const name = nameOf(row)
    if (name !== null && row.usd > 0) totals.set(name, (totals.get(name) ?? 0) + row.usd)
  }
  return [...totals].sort(([, a], [, b]) => b - a)
}

/** With its day only if that is not the day of `start`. */
function timeAfter(start: string, time: string): string {
  return monthAndDay(start) === monthAndDay(time) ? clock(time) : `${monthAndDay(time)} ${clock(time)}`
}
