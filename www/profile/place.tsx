import type { LibraryView, ProfilePlace } from 'sidetrace'
import { callsOf } from '../lib/calls.js'
import { familyOf } from '../lib/family.js'
import { clock, monthAndDay } from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { shortTitle } from '../library/titles.js'
import { route } from '../state/route.js'
import { AgentLabel } from '../ui/agent-label.js'
import { Target } from '../ui/target.js'

/** Says where something was spent: when, in which session unless that is open, by which agent and in which call. */
export function PlaceLabel({ library, place }: { library: LibraryView; place: ProfilePlace }) {
  const session = library.session(place.sessionId)
  if (!session) return <span class="faint">A session that is no longer open</span>
  const isOpen = route.get().session === session.id
  const family = familyOf(session)
  const agent = family.get(place.agentId)
  const call = agent && callsOf(agent).get(place.rowId ?? '')
  const rebuild = agent?.cacheRebuilds.find(({ rowId }) => rowId === place.rowId)
  const time = place.timestamp ?? call?.startedAt ?? rebuild?.timestamp ?? agent?.startedAt
  const target = call?.target ?? place.label
  return (
    <span class="line rest place">
      {time && <time class="faint">{isOpen ? clock(time) : `${monthAndDay(time)} ${clock(time)}`}</time>}
      {!isOpen && (
        <span class="clip place-session" title={titleOf(session)}>
          {shortTitle(session)}
        </span>
      )}
      {(isOpen || agent?.kind !== 'main') && <AgentLabel family={family} id={place.agentId} />}
      {target && (
        <span class="line rest faint wide">
          <Target text={target} project={session.project} />
        </span>
      )}
    </span>
  )
}
