import type { Finding, Session } from 'sidetrace'
import { sorted } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { clock, relativePath } from '../lib/format.js'
import { logs, whyNoTranscripts } from '../state/logs.js'
import { type Route, toLibrary, toRow, withoutFilters } from '../state/route.js'
import { toDispatch } from '../transcript/places.js'
import { Go } from '../ui/controls.js'
import { Icon } from '../ui/icon.js'

export function FindingLink({ session, finding }: { session: Session; finding: Finding }) {
  const { agentId, severity, message, detail, timestamp } = finding
  const family = familyOf(session)
  const note = family.noteOf(agentId)
  return (
    <Go class="finding" to={windowOf(session, finding) ?? placeOf(session, finding)} title={detail ?? undefined}>
      <Icon name={severity} tone={severity} label={severity} />
      <span class="finding-text">
        <strong>{family.labelOf(agentId)}</strong> {note && <span class="faint">({note}) </span>}
        {message} {finding.isWindowAssumed && <span class="tag">assumed window</span>}
      </span>
      <span class="faint clip rest">{detail && relativePath(detail, session.project)}</span>
      {timestamp && <time class="faint">{clock(timestamp)}</time>}
    </Go>
  )
}

/** A refusal leads to the window that was full, if the logs tell which that was. */
function windowOf({ id }: Session, { kind, timestamp }: Finding): Route | undefined {
  if (kind !== 'usage-limit') return undefined
  const refusedIn =
    logs
      .get()
      .source?.limits()
      .filter(({ refusedSessionIds }) => refusedSessionIds.includes(id)) ?? []
  const reachedBy = refusedIn.filter(({ reachedAt }) => !timestamp || !reachedAt || reachedAt <= timestamp)
  const window = sorted(reachedBy, ({ reachedAt }) => reachedAt).findLast(
    ({ resetsAt }) => resetsAt >= (timestamp ?? ''),
  )
  return window && toLibrary({ ...withoutFilters(), list: 'limits', window: window.id })
}

/** An agent that never started has no rows, so what went wrong is in the call that tried to start it. */
function placeOf(session: Session, { agentId, rowId, rowAgentId }: Finding): Route {
  if (whyNoTranscripts(session) !== null) return toRow(agentId, null)
  const family = familyOf(session)
  if (rowAgentId) return family.get(rowAgentId)?.files.length ? toRow(rowAgentId, rowId) : toRow(agentId, null)
  const agent = family.get(agentId)
  const hasNoRows = agent?.files.length === 0
  return (hasNoRows && toDispatch(family, agent, agent.runs.length)) || toRow(agentId, rowId)
}
