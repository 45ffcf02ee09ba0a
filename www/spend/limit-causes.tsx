/** What used one window of a usage limit: the sessions, agents and profile of exactly its requests. */

import { useMemo } from 'preact/hooks'
import type { LibraryView, LimitWindow } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { adviceWorth, categoryName, costsByCategory, largestSources, shareOf, shortTarget } from '../lib/format.js'
import { Title } from '../library/sessions-table.js'
import { Split } from '../profile/figures.js'
import { here, toSession, withoutFilters } from '../state/route.js'
import { useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { LIMIT, withConditions } from './scope.js'

const SHOWN = { sessions: 4, sources: 3, agentTypes: 6, advice: 3 }
const TARGET_LENGTH = 40

export function LimitCauses({ library, window }: { library: LibraryView; window: LimitWindow }) {
  const { sessions, profile } = useMemo(() => {
    const view = library.within({ limit: window.id })
    return { sessions: sorted(view.summaries, ({ cost }) => cost.usd, true), profile: view.profile() }
  }, [library, window])
  const [costliest, more] = useFirst(sessions, SHOWN.sessions)
  if (sessions.length === 0) {
    return <p class="limit-causes muted">These logs hold no request of this window, so it was used up elsewhere.</p>
  }

  const share = (usd: number) => shareOf(usd, window.cost.usd)
  const toWindow = (list?: string) =>
    here({ ...withoutFilters(), ...withConditions(new Map([[LIMIT, window.id]])), list })
  const categories = costsByCategory(profile.rows).map(([tone, amount]) => ({ name: categoryName(tone), amount, tone }))
  const types = profile.agentTypes
    .filter(({ usd }) => usd > 0)
    .map(({ agentType, usd }) => ({ name: agentType, amount: usd }))
  const sources = largestSources(profile.rows)
    .slice(0, SHOWN.sources)
    .map(({ name, usd }) => `${shortTarget(name, sessions[0]?.project, TARGET_LENGTH)} ${share(usd)}`)

  return (
    <div class="limit-causes">
      <dl class="pairs">
        {window.cost.usd > 0 && (
          <div>
            <dt>What used it</dt>
            <dd>
              <Split shares={categories} show={share} />
              {sources.length > 0 && <p class="muted small">Most of all: {sources.join(', ')}</p>}
            </dd>
          </div>
        )}
        {window.cost.usd > 0 && types.length > 1 && (
          <div>
            <dt>Agents</dt>
            <dd>
              <Split shares={types.slice(0, SHOWN.agentTypes)} show={share} />
            </dd>
          </div>
        )}
        <div>
          <dt>Sessions</dt>
          <dd>
            {costliest.map((session) => (
              <Go key={session.id} class="finding" to={toSession(session.id)}>
                <Title session={session} />
                <span class="spacer" />
                <span class="number faint">{share(session.cost.usd)}</span>
                <span class="number limit-session-cost">
                  <Money cost={session.cost} />
                </span>
              </Go>
            ))}
            {more}
          </dd>
        </div>
        {profile.advice.length > 0 && (
          <div>
            <dt>What to change</dt>
            <dd>
              {profile.advice.slice(0, SHOWN.advice).map((piece, at) => (
                <p key={at} title={piece.fix}>
                  {piece.title}. <span class="muted">{adviceWorth(piece, window.cost.usd)}</span>
                </p>
              ))}
            </dd>
          </div>
        )}
      </dl>
      <p class="buttons">
        <Go to={toWindow('profile')}>Profile of this window</Go>
        <Go to={toWindow()}>Its sessions</Go>
      </p>
    </div>
  )
}
