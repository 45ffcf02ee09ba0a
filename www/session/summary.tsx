/** The top of a session: its totals, what went wrong and where the money went. */

import { type Agent, type Cost, type Overview, programs, type Session } from 'sidetrace'
import { FindingLink } from '../agent/finding-link.js'
import { groupBy, largest, sorted, sum } from '../lib/collections.js'
import { familyOf } from '../lib/family.js'
import * as format from '../lib/format.js'
import { titleOf } from '../lib/labels.js'
import { dialog } from '../state/dialog.js'
import { logs } from '../state/logs.js'
import { toRow } from '../state/route.js'
import { useStore } from '../state/store.js'
import { useViewState } from '../state/view.js'
import { Callout, Section, Stat, useKeptFirst } from '../ui/blocks.js'
import { Choice, Go } from '../ui/controls.js'
import { Bar, Money } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { Identity } from './identity.js'

/** Both lists are this long, so that the agents start within the first screen. */
const LINES = 4

export function Summary({ session, overview }: { session: Session; overview: Overview }) {
  const { project, branch, version, startedAt, loggedCostUsd, winnerId } = session
  const program = programs.find(({ id }) => id === session.format)?.name ?? session.format
  const { isTextHidden } = useStore(logs)
  return (
    <>
      <div class="heading">
        <div>
          <h1 tabIndex={-1} title={session.title ?? undefined}>
            {titleOf(session)}
          </h1>
          <p class="facts">
            {startedAt && session.title && <span>{format.dateAndClock(startedAt)}</span>}
            {project && <span class="clip">{project}</span>}
            {branch && <span>{branch}</span>}
            <span>
              {program} {version}
            </span>
            {!isTextHidden && <Identity session={session} />}
            {winnerId && <Go to={toRow(winnerId, null)}>{familyOf(session).labelOf(winnerId)} won</Go>}
          </p>
        </div>
        <dl class="stats">
          <Stat label="Cost">
            <Money cost={session.cost} inWords />
          </Stat>
          {loggedCostUsd !== null && (
            <Stat label={`${program}’s total`} hint="The total that the program itself logged">
              <span class="muted">{format.dollars(loggedCostUsd)}</span>
            </Stat>
          )}
          <Time session={session} />
          <Stat label="Tokens">{format.tokens(format.totalTokens(session.usage))}</Stat>
        </dl>
      </div>
      <Caveats session={session} />
      <div class="summary">
        <Findings session={session} />
        <Spending session={session} overview={overview} />
      </div>
    </>
  )
}

/** A session that sat waiting for a prompt must not read as a long run. */
function Time({ session }: { session: Session }) {
  const elapsedMs = format.elapsedMs(session)
  const waitedMs = session.agents[0]?.time?.userMs ?? 0
  if (elapsedMs === null || waitedMs < elapsedMs / 10) return <Stat label="Time">{format.duration(elapsedMs)}</Stat>
  return (
    <Stat label="Working time" hint="Without the waits for a prompt">
      {format.duration(session.agents[0]?.workingMs)} <span class="bound">of {format.duration(elapsedMs)}</span>
    </Stat>
  )
}

/** Why the figures may not be the whole story. */
function Caveats({ session }: { session: Session }) {
  const { report, isTextHidden } = useStore(logs)
  const notes = report?.diagnostics.filter((note) => note.sessionId === session.id && note.severity !== 'info') ?? []
  const { unpricedModels } = session.cost
  const inherited = format.totalTokens(session.inheritedUsage)
  return (
    <div class="caveats">
      {notes[0] && (
        <Callout severity="warning">
          {(!isTextHidden && notes[0].message) || 'Some of these logs were repaired, skipped or missing.'}{' '}
          {notes[0].count > 1 && notes[0].lines.length === 0 && `(${format.count(notes[0].count)} times) `}
          <button type="button" class="link" onClick={() => dialog.set('diagnostics')}>
            {notes.length > 1 ? `See all ${format.count(notes.length)} notes` : 'Details'}
          </button>
        </Callout>
      )}
      {unpricedModels.length > 0 && (
        <Callout severity="info">
          No price is known for {unpricedModels.join(', ')}, so those tokens are not in the cost.{' '}
          <button type="button" class="link" onClick={() => dialog.set('settings')}>
            Set a price
          </button>
        </Callout>
      )}
      {inherited > 0 && (
        <Callout severity="info">
          {format.tokens(inherited)} tokens of its history were copied from another session and are not counted here.
        </Callout>
      )}
    </div>
  )
}

function Findings({ session }: { session: Session }) {
  const [shown, more] = useKeptFirst('Findings', session.findings, LINES)
  return (
    <Section title="Findings" aside={more}>
      {shown.length === 0 ? (
        <p class="all-clear muted">
          <Icon name="completed" tone="completed" /> Nothing needs a look.
        </p>
      ) : (
        <ol class="findings">
          {shown.map((finding, index) => (
            <li key={index}>
              <FindingLink session={session} finding={finding} />
            </li>
          ))}
        </ol>
      )}
    </Section>
  )
}

const SPLITS = ['type', 'agent', 'model', 'category'] as const
type Split = (typeof SPLITS)[number]

/** A split in which one part is nearly all would say next to nothing. */
function mostTelling({ agents, cost }: Session, { agentTypes }: Overview): Split {
  const explainedUsd = ({ profile, cost }: Agent) => (profile ? cost.usd - (profile.usd.unexplained ?? 0) : 0)
  if (agents.some((agent) => agent.cost.usd > cost.usd * 0.9 && explainedUsd(agent) > cost.usd / 2)) return 'category'
  return agentTypes.filter((type) => type.cost.usd > 0).length > 2 ? 'type' : 'agent'
}

/** An agent without a profile is unexplained, so that the categories add up to the session. */
function byCategory({ agents }: Session): { name: string; cost: Cost }[] {
  const parts = agents.flatMap(({ profile, cost }) => Object.entries(profile?.usd ?? { unexplained: cost.usd }))
  return [...groupBy(parts, ([category]) => category)].map(([category, group]) => ({
    name: format.categoryName(category),
    cost: { ...format.addCosts([]), usd: sum(group, ([, usd]) => usd) },
  }))
}

function Spending({ session, overview }: { session: Session; overview: Overview }) {
  const [by, setBy] = useViewState<Split>('cost by', mostTelling(session, overview))
  const family = familyOf(session)
  const shares = (): { name: string; cost: Cost; note?: string | null; agentId?: string }[] => {
    if (by === 'category') return byCategory(session)
    if (by === 'model') return session.models.map(({ model, cost }) => ({ name: format.shortModel(model), cost }))
    if (by === 'agent') {
      return session.agents.map(({ id, cost, description }) => ({
        name: family.labelOf(id),
        cost,
        note: family.noteOf(id) ?? description,
        agentId: id,
      }))
    }
    return overview.agentTypes.map(({ agentType: name, cost, agents }) => ({
      name,
      cost,
      note: agents > 1 ? `×${format.count(agents)}` : null,
    }))
  }
  const all = sorted(
    shares().filter(({ cost }) => cost.usd > 0 || cost.unpricedModels.length > 0),
    ({ cost }) => cost.usd,
    true,
  )
  const rest = all.length > LINES ? all.splice(LINES - 1) : []
  if (rest.length > 0)
    all.push({ name: format.plural(rest.length, 'other'), cost: format.addCosts(rest.map(({ cost }) => cost)) })
  const most = largest(all, ({ cost }) => cost.usd)
  return (
    <Section
      title="Where the money went"
      aside={<Choice label="Cost by" options={SPLITS} value={by} onChange={setBy} />}
    >
      {all.length === 0 && <p class="all-clear muted">No spend is logged.</p>}
      <ol class="spending">
        {all.map(({ name, cost, note, agentId }, index) => (
          <li key={index}>
            <span class="clip">
              {agentId ? <Go to={toRow(agentId, null)}>{name}</Go> : name} <span class="faint">{note}</span>
            </span>
            <Bar share={cost.usd / (most || 1)} />
            <Money cost={cost} />
            <span class="faint">{cost.usd > 0 && format.percent((cost.usd / session.cost.usd) * 100)}</span>
          </li>
        ))}
      </ol>
    </Section>
  )
}
