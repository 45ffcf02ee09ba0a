/** What some sessions, or one agent, spent on. */

import { useMemo } from 'preact/hooks'
import type { Agent, LibraryView, Profile, ProfileRow, Session } from 'sidetrace'
import { sorted, sum } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import { count, dollars, plural, relativePath, TOKEN_CLASSES, tokens } from '../lib/format.js'
import { useViewState } from '../state/view.js'
import { Callout, Empty, Section } from '../ui/blocks.js'
import { Choice, Switch } from '../ui/controls.js'
import { Money } from '../ui/figures.js'
import { Activity } from './activity.js'
import { FIRST_SHARE } from './changes.js'
import { type Share, Split } from './figures.js'
import { Icicle } from './icicle.js'
import { addToPlan } from './plan.js'
import { type Selection, useProfile } from './selection.js'
import { type Place, SourcesTable } from './sources-table.js'
import { keyOf, lineTo, type Node, treeOf, type Unit } from './tree.js'

const MOST_TYPES = 6

interface Props {
  library: LibraryView
  sessions: Selection
  /** The one session that is open. Its rows then unfold to all their calls, not only the costliest. */
  session?: Session
  /** An agent of it, to which the profile can be narrowed. */
  agent?: Agent | undefined
}

export function ProfileTab(props: Props) {
  const ready = useProfile(props.library, props.sessions)
  return ready ? <Profiled {...props} sessions={ready.sessions} whole={ready.profile} /> : <Empty title="Adding up…" />
}

function Profiled({ library, sessions, session, agent, whole }: Props & { whole: Profile }) {
  const [isNarrowed, setNarrowed] = useViewState('profile of the agent', false)
  const [chosenUnit, setUnit] = useViewState<Unit | null>('profile unit', null)
  const [path, setPath] = useViewState<readonly string[]>('profile zoom', [])
  const only = isNarrowed ? agent : undefined
  const profile = useMemo(
    () => (session && only ? library.profile({ sessionIds: [session.id], agentId: only.id }) : whole),
    [library, whole, only],
  )
  const unit = chosenUnit ?? (profile.cost.usd > 0 ? 'dollars' : 'tokens')
  const root = useMemo(() => treeOf(profile.rows, unit), [profile, unit])
  const projects = useMemo(() => new Map(sessions.map(({ id, project }) => [id, project])), [sessions])
  const line = lineTo(root, path)
  const zoomed = line.at(-1) ?? root
  const show = unit === 'dollars' ? dollars : tokens
  const projectOf = (row: ProfileRow | undefined) => projects.get(row?.places[0]?.sessionId ?? '') ?? null
  const labelOf = ({ label, isTarget, rows }: Node) => (isTarget ? relativePath(label, projectOf(rows[0])) : label)

  if (sessions.length > 0 && profile.unprofiledSessions === sessions.length) {
    return (
      <Empty title="This report has no profile">
        It was saved before sidetrace made profiles. Open the logs themselves to get one.
      </Empty>
    )
  }
  return (
    <div class="profile">
      <div class="toolbar">
        <nav class="zoom-path" aria-label="Zoom">
          {line.map((node) => (
            <button
              key={node.path.length}
              type="button"
              class="link"
              aria-current={node === zoomed || undefined}
              onClick={() => setPath(node.path)}
            >
              <span class="clip">{labelOf(node)}</span>
            </button>
          ))}
          <span class="muted">
            {zoomed === root && unit === 'dollars' ? <Money cost={profile.cost} inWords /> : show(zoomed.amount)}
            {unit === 'tokens' && ' tokens added to contexts'}
          </span>
        </nav>
        <span class="spacer" />
        {session && agent && (
          <Switch label={`Only ${familyOf(session).labelOf(agent.id)}`} isOn={isNarrowed} onChange={setNarrowed} />
        )}
        <Choice label="Measure" options={['dollars', 'tokens']} value={unit} onChange={setUnit} />
      </div>
      {profile.unprofiledSessions > 0 && (
        <Callout severity="info">
          {count(profile.unprofiledSessions)} of these sessions came from a report with no profile, and count as
          unexplained.
        </Callout>
      )}
      {root.amount > 0 ? (
        <>
          <Icicle line={line} show={show} projectOf={({ rows }) => projectOf(rows[0])} onZoom={setPath} />
          <Splits profile={profile} isZoomed={zoomed !== root} />
          {zoomed === root && <Activity profile={profile} projectOf={(id) => projects.get(id) ?? null} />}
          <SourcesTable
            library={library}
            rows={zoomed.rows}
            unit={unit}
            total={root.amount}
            placesOf={(row) => (session ? placesIn(session, only, row) : row.places)}
            projectOf={projectOf}
            onTry={(subject) => addToPlan(whole, `${subject}=${FIRST_SHARE}`)}
            openKey={zoomed.rows.length === 1 ? zoomed.rows.map(keyOf)[0] : undefined}
          />
          {!session && (
            <p class="footnote faint small">
              A row unfolds to its ten costliest cases. A session’s own profile lists all its calls.
            </p>
          )}
        </>
      ) : (
        <Empty title={unit === 'dollars' ? 'No cost is known' : 'No context sizes are logged'} />
      )}
    </div>
  )
}

function Splits({ profile, isZoomed }: { profile: Profile; isZoomed: boolean }) {
  const { cost, tokenClasses, agentTypes } = profile
  const scope = isZoomed && 'of everything'
  if (cost.usd === 0) return null
  const classes = Object.entries(TOKEN_CLASSES).map(
    ([key, name]): Share => ({ name, amount: tokenClasses[key as keyof typeof TOKEN_CLASSES] }),
  )
  const types = agentTypes
    .filter(({ usd }) => usd > 0)
    .map(({ agentType, agents, usd }): Share => ({ name: agentType, amount: usd, hint: plural(agents, 'agent') }))
  const rest = types.length > MOST_TYPES ? types.splice(MOST_TYPES - 1) : []
  return (
    <div class="splits">
      <Section title="By token class" aside={scope}>
        <Split shares={sorted(classes, ({ amount }) => amount, true)} show={dollars} />
      </Section>
      <Section title="By agent type" aside={scope}>
        <Split
          shares={[...types, { name: plural(rest.length, 'other'), amount: sum(rest, ({ amount }) => amount) }]}
          show={dollars}
        />
      </Section>
    </div>
  )
}

/** Every call behind a row. What is no call's result, such as a hook's text, has the places that the row names. */
function placesIn(session: Session, only: Agent | undefined, row: ProfileRow): readonly Place[] {
  const key = keyOf(row)
  const calls = (only ? [only] : session.agents).flatMap(({ id: agentId, profile, toolCalls }) => {
    const indexes = new Set(profile?.rows.flatMap((own, index) => (keyOf(own) === key ? index : [])))
    return toolCalls
      .filter(({ profileRow }) => indexes.has(profileRow ?? -1))
      .map(
        ({ id: rowId, resultTokens, carryUsd, isEstimate }): Place => ({
          sessionId: session.id,
          timestamp: null,
          label: null,
          agentId,
          rowId,
          tokens: resultTokens ?? 0,
          usd: carryUsd ?? 0,
          isEstimate,
        }),
      )
  })
  return row.category === 'tool' && calls.length > 0 ? calls : row.places
}
