/** Compares what is opened today with what an earlier release stored. */

/** Of `now`, only the fields that `then` has. */
export function asThen(now, then) {
  if (Array.isArray(now) && Array.isArray(then)) return now.map((item, at) => asThen(item, then[at]))
  if (!now || !then || typeof then !== 'object') return now
  return Object.fromEntries(Object.keys(then).map((key) => [key, asThen(now[key], then[key])]))
}

/** The paths of logs depend on the folder that was opened. */
export const withoutPaths = (sessions) => JSON.parse(JSON.stringify(sessions, (key, it) => (key === 'files' ? [] : it)))
