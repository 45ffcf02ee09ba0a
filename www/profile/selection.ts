/** The profile of some sessions, and the way from it to their rows. */

import type { LibraryView, Profile, ProfilePlace, Session } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { type Route, route, toRow, toSession } from '../state/route.js'

export type Selection = readonly Pick<Session, 'id' | 'title' | 'startedAt' | 'project'>[]

/** The advice and the Profile tab are drawn from the same one. */
const profilesIn = cached((library: LibraryView) =>
  cached((sessions: Selection) => library.profile({ sessionIds: sessions.map(({ id }) => id) })),
)

export function profileOf(library: LibraryView, sessions: Selection): Profile {
  return profilesIn(library)(sessions)
}

export function toPlace({ sessionId, agentId, rowId }: ProfilePlace): Route {
  const row = toRow(agentId, rowId)
  if (route.get().session === sessionId) return row
  return { ...toSession(sessionId), agent: row.agent, view: row.view, row: row.row }
}
