/** The privacy switch shows the package's own export without text, so there is one list of private fields, not two. */

import type { Library, Report, Session } from 'sidetrace'

const bare = new WeakMap<Session, Session>()

export function reportWithoutText(library: Library, sessionIds: readonly string[]): Report {
  return JSON.parse(library.export('json', { includeText: false, sessionIds }))
}

/** Exports only the sessions that changed since the last call. */
export function sessionsWithoutText(library: Library): Session[] {
  const { sessions } = library
  const changed = sessions.filter((session) => !bare.has(session))
  const ids = changed.map(({ id }) => id)
  const copies = ids.length > 0 ? reportWithoutText(library, ids).sessions : []
  changed.forEach((session, index) => {
    const copy = copies[index]
    if (copy) bare.set(session, withRealIds(copy, session))
  })
  return sessions.flatMap((session) => bare.get(session) ?? [])
}

/** The export keeps the order but may disguise an id. The real one is never drawn, and routes are made of it. */
function withRealIds(copy: Session, session: Session): Session {
  const ids = new Map(copy.agents.map(({ id }, at) => [id, session.agents[at]?.id]))
  const real: Session = JSON.parse(JSON.stringify(copy), (key, value) =>
    key === 'id' || key.endsWith('Id') ? (ids.get(value) ?? value) : value,
  )
  // An export is a still, and does not say who is running.
  const agents = real.agents.map((agent, at) => ({ ...agent, isLive: session.agents[at]?.isLive ?? false }))
  return { ...real, id: session.id, agents }
}
