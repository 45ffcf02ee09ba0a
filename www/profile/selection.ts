/** The profile of some sessions, and the way from it to their rows. */

import { useEffect, useState } from 'preact/hooks'
import type { LibraryView, Profile, ProfilePlace, Session } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { messageOf } from '../lib/format.js'
import { logs, notice } from '../state/logs.js'
import { type Route, route, toRow, toSession } from '../state/route.js'

export type Selection = readonly Pick<Session, 'id' | 'title' | 'startedAt' | 'project'>[]

interface Profiled {
  library: LibraryView
  sessions: Selection
  profile: Profile
}

/** The plan and the Profile tab are drawn from the same one. */
const knownIn = cached((_: LibraryView) => new WeakMap<Selection, Profiled>())

/**
 * The sessions are made ready in short slices, so that the page stays alive. Meanwhile this gives the selection before,
 * or null if that was of other logs, or shows text that is now hidden.
 */
export function useProfile(library: LibraryView, sessions: Selection): Profiled | null {
  const known = knownIn(library)
  const [last, setLast] = useState<{ open: LibraryView | null; profiled: Profiled } | null>(null)
  const open = logs.get().library
  useEffect(() => {
    const leaving = new AbortController()
    const sessionIds = sessions.map(({ id }) => id)
    const load = async () => {
      if (!known.has(sessions)) await library.prepare({ sessionIds, signal: leaving.signal })
      if (leaving.signal.aborted) return
      const profiled = known.get(sessions) ?? { library, sessions, profile: library.profile({ sessionIds }) }
      known.set(sessions, profiled)
      setLast({ open, profiled })
    }
    load().catch((error) => leaving.signal.aborted || notice.set(messageOf(error)))
    return () => leaving.abort()
  }, [library, sessions])
  return known.get(sessions) ?? (last?.open === open ? last.profiled : null)
}

/** Among several projects, a relative path would not say whose it is. */
export function sharedProject(sessions: Selection): string | null {
  const project = sessions[0]?.project ?? null
  return sessions.every((session) => session.project === project) ? project : null
}

export function toPlace({ sessionId, agentId, rowId }: Pick<ProfilePlace, 'sessionId' | 'agentId' | 'rowId'>): Route {
  const row = toRow(agentId, rowId)
  if (route.get().session === sessionId) return row
  return { ...toSession(sessionId), agent: row.agent, view: row.view, row: row.row }
}
