/** The small tables of an agent's overview. Each is left out when it would be empty. */

import type { ComponentChildren } from 'preact'
import type { Agent, Cost, Run, Session, ToolTotal, Usage } from 'sidetrace'
import { type Family, familyOf } from '../lib/family.js'
import { count, dollars, duration, elapsedMs, exactClock, plural, shortModel, tokens, UNKNOWN } from '../lib/format.js'
import { toAgent, toRow } from '../state/route.js'
import { toDispatch, toRun } from '../transcript/places.js'
import { Scrollable, Section, useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Failures, Money, SkillBadge, StatusIcon } from '../ui/figures.js'

/** The first cell of a row names it, and the others are figures. */
export function Figures<T>(props: {
  title: string
  heads: string[]
  items: readonly T[]
  /** How many are shown at first. */
  first?: number
  cells: (item: T) => ComponentChildren[]
}) {
  const [shown, more] = useFirst(props.items, props.first ?? 8)
  if (shown.length === 0) return null
  return (
    <Section title={props.title} aside={more}>
      <Scrollable class="sideways" label={`${props.title}, table`}>
        <table class="plain figures">
          <thead>
            <tr>
              {props.heads.map((head, index) => (
                <th key={head} class={index > 0 ? 'number' : undefined}>
                  {head}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((item, row) => (
              <tr key={row}>
                {props.cells(item).map((cell, index) => (
                  <td key={index} class={index > 0 ? 'number' : undefined}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrollable>
    </Section>
  )
}

export function Tokens({ agent }: { agent: Agent }) {
  const total = { model: 'In all', usage: agent.usage, cost: agent.cost }
  const exactly = (value: number) => <span title={count(value)}>{tokens(value)}</span>
  const cells = ({ model, usage, cost }: { model: string; usage: Usage; cost: Cost }) => [
    shortModel(model),
    usage.requests > 0 ? count(usage.requests) : UNKNOWN,
    ...[usage.inputTokens, usage.outputTokens, usage.cacheReadInputTokens, usage.cacheCreationInputTokens].map(exactly),
    <Money key="cost" cost={cost} />,
  ]
  const heads = ['Model', 'Requests', 'In', 'Out', 'Cache read', 'Cache write', 'Cost']
  const items = agent.models.length > 1 ? [...agent.models, total] : agent.models
  return <Figures title="Tokens" heads={heads} items={items} cells={cells} />
}

export function Skills({ agent }: { agent: Agent }) {
  if (!agent.skills?.length) {
    return (
      <Section title="Skills">
        <p class="faint">{agent.skills ? 'It used none.' : 'There is no transcript to tell from.'}</p>
      </Section>
    )
  }
  return (
    <Figures
      title="Skills"
      heads={['Skill', 'Loaded', 'Cost to carry']}
      items={agent.skills}
      cells={({ canonicalName, source, ok, loads, args, rowId, carryUsd }) => [
        <Go key="skill" class="line" to={toRow(agent.id, rowId)}>
          <SkillBadge text={canonicalName} source={source} ok={ok} />
          {loads > 1 && <span class="faint">+{plural(loads - 1, 'reload')}</span>}
          <span class="faint clip rest">{args}</span>
        </Go>,
        ok ? source : 'failed',
        dollars(carryUsd),
      ]}
    />
  )
}

export function Tools({ tools }: { tools: readonly ToolTotal[] }) {
  const cells = ({ name, calls, errors, durationMs }: ToolTotal) => [
    name,
    count(calls),
    <Failures key="errors" value={errors} />,
    duration(durationMs),
  ]
  return <Figures title="Tools" heads={['Tool', 'Calls', 'Failed', 'Time']} items={tools} cells={cells} />
}

export function Runs({ family, agent }: { family: Family; agent: Agent }) {
  const cells = ([index, run]: [number, Run]) => {
    const dispatch = toDispatch(family, agent, index + 1)
    return [
      <span key="run" class="line">
        <Go to={toRun(agent, index + 1)}>Run {index + 1}</Go>
        {dispatch?.agent && (
          <Go class="clip" to={dispatch}>
            <span class="faint">sent by</span> {family.labelOf(dispatch.agent)}
          </Go>
        )}
      </span>,
      exactClock(run.startedAt),
      duration(elapsedMs(run)),
    ]
  }
  const items = agent.runs.length > 1 ? [...agent.runs.entries()] : []
  return <Figures title="Runs" heads={['Run', 'Started', 'Time']} items={items} cells={cells} />
}

export function Children({ family, agents }: { family: Family; agents: readonly Agent[] }) {
  const cells = (agent: Agent) => [
    <Go key="agent" class="line" to={toAgent(agent.id)}>
      <StatusIcon agent={agent} />
      <span class="name">{family.labelOf(agent.id)}</span>
      <span class="faint clip rest">{[family.typeBeside(agent), agent.description].filter(Boolean).join(', ')}</span>
    </Go>,
    duration(agent.workingMs),
    <Money key="cost" cost={agent.subtreeCost} />,
  ]
  return <Figures title="Agents it started" heads={['Agent', 'Time', 'Cost']} items={agents} cells={cells} />
}

/** The votes that it cast or got, or that were held among its agents. */
export function Votes({ session, agent }: { session: Session; agent: Agent }) {
  const family = familyOf(session)
  const votes = session.votes.filter(({ voterId, targetId }) =>
    [voterId, targetId, family.get(voterId)?.parentId].includes(agent.id),
  )
  return (
    <Figures
      title="Votes"
      heads={['Vote', 'Turn', 'When']}
      items={votes}
      cells={({ voterId, targetId, reason, timestamp, turn }) => [
        <span key="vote" class="line" title={reason ?? undefined}>
          {family.labelOf(voterId)} → {family.labelOf(targetId)}
          <span class="faint clip rest">{reason}</span>
        </span>,
        turn > 0 ? count(turn) : UNKNOWN,
        exactClock(timestamp),
      ]}
    />
  )
}
