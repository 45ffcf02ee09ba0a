/** Which requests the library's screens count: those in the range of days, with the values of a row, or in a window. */

import type { LibraryView, Scope, SessionSummary, SpendKey } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { daysIn, isPeriodKey, isValueKey, NO_VALUE, readSpan } from '../lib/format.js'
import { logs } from '../state/logs.js'
import { here, type Route, route } from '../state/route.js'

/** The key of a window's id among the conditions. */
export const LIMIT = 'limit'

const NO_REQUESTS: Scope = { until: 0 }

/** The route's `where`, as keys and their real values. */
export function conditionsOf({ where }: Route): Map<string, string> {
  return new Map([...new URLSearchParams(where)].filter(([key]) => key === LIMIT || isValueKey(key)))
}

export function withConditions(conditions: ReadonlyMap<string, string>): Route {
  return { where: new URLSearchParams([...conditions]).toString() || undefined }
}

/** The current route, narrowed to the requests that have these values. */
export function toRequests(values: readonly [key: SpendKey | typeof LIMIT, value: string | null][]): Route {
  const conditions = conditionsOf(route.get())
  let { from, to } = route.get()
  for (const [key, value] of values) {
    if (!isPeriodKey(key)) conditions.set(key, value ?? NO_VALUE)
    else if (value !== null) {
      // A week may reach beyond the range whose part of it the row shows.
      const { first, last } = daysIn(key, value)
      from = from && from > first ? from : first
      to = to && to < last ? to : last
    }
  }
  return here({ from, to, ...withConditions(conditions) })
}

/** The last one is kept until the sessions change, so that what was worked out for it is found again. */
const lastScoped = cached((library: LibraryView) =>
  cached((_: readonly SessionSummary[]) => ({ name: '', view: library })),
)

/** `library` itself if the route lets every request count. */
export function scoped(library: LibraryView, place: Route): LibraryView {
  const name = [place.from, place.to, place.where].join(' ').trim()
  if (!name) return library
  const last = lastScoped(library)(logs.get().summaries)
  if (last.name !== name) Object.assign(last, { name, view: library.within(scopeOf(library, place)) })
  return last.view
}

function scopeOf(library: LibraryView, place: Route): Scope {
  const { [LIMIT]: limit, ...values } = Object.fromEntries(conditionsOf(place))
  // An address may have been typed, or made for other logs.
  if (limit !== undefined && !library.limits().some(({ id }) => id === limit)) return NO_REQUESTS
  const day = (typed: string | undefined) => (typed && readSpan(typed) ? typed : undefined)
  const where = Object.entries(values).map(([key, value]) => [key, value === NO_VALUE ? null : value])
  return { since: day(place.from), until: day(place.to), where: Object.fromEntries(where), limit }
}
