/** The columns of the agent table, all but the timeline. */

import type { Agent, Session } from 'sidetrace'
import { cached, largest, sum } from '../lib/collections.js'
import { addCosts } from '../lib/cost.js'
import { type Family, familyOf } from '../lib/family.js'
import { duration, plural, shortModel, tokens, totalTokens } from '../lib/format.js'
import { Money, PeakFill, SkillBadges, StatusIcon, Unknown } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { type Column, numberColumn, Twisty } from '../ui/table.js'
import type { AgentLine } from './agent-lines.js'

const membersOf = ({ agent, helpers }: AgentLine) => (agent ? [agent] : helpers)

/** The Skills column is given room by how much it has to show, counted in characters. */
const skillCharsOf = cached(({ agents }: Session) =>
  largest(agents, ({ skills }) => sum([...new Set(skills?.map(({ skill }) => skill))], (name) => name.length + 5)),
)

export function agentColumns(session: Session, onToggle: (line: AgentLine) => void): Column<AgentLine>[] {
  const family = familyOf(session)
  const skillChars = skillCharsOf(session)
  return [
    {
      title: 'Agent',
      width: 150,
      grow: 1.3,
      rank: ({ key }) => family.labelOf(key),
      cell: (line, width) => (
        <>
          <Twisty branch={line} width={width} onToggle={() => onToggle(line)} />
          {line.agent ? (
            <Name agent={line.agent} family={family} room={width - line.depth * 14} />
          ) : (
            <span class="faint">{plural(line.helpers.length, 'helper')}</span>
          )}
        </>
      ),
    },
    {
      title: 'Model',
      width: 92,
      from: 1240,
      rank: ({ agent }) => agent?.model,
      cell: ({ agent }) =>
        agent && (
          <span class="muted clip" title={agent.model ?? undefined}>
            {shortModel(agent.model)}
          </span>
        ),
    },
    {
      title: 'Skills',
      width: skillChars > 0 ? 110 : 56,
      grow: Math.min(skillChars / 32, 1.8),
      from: 680,
      rank: ({ agent }) => agent?.skills?.[0]?.skill,
      cell: ({ agent }, width) => {
        if (agent?.skills) return <SkillBadges uses={agent.skills} width={width - 16} />
        return agent && <Unknown why="There is no transcript to tell from" />
      },
    },
    {
      title: 'Context',
      hint: 'Peak fill of its window. A ~ marks an assumed window or an estimate.',
      width: 62,
      grow: 0.28,
      isNumber: true,
      rank: ({ agent }) => agent?.context && (agent.context.peakFill?.percent ?? 0),
      cell: ({ agent }) => agent && <PeakFill context={agent.context} />,
    },
    numberColumn('Tokens', 1160, (line) => sum(membersOf(line), ({ usage }) => totalTokens(usage)) || null, tokens),
    {
      title: 'Cost',
      hint: 'Its own, without the agents below it',
      width: 76,
      isNumber: true,
      rank: ({ agent }) => agent?.cost.usd,
      cell: (line) => <Money cost={addCosts(membersOf(line).map(({ cost }) => cost))} />,
    },
    {
      title: 'Subtree',
      hint: 'Its cost with every agent below it',
      width: 78,
      from: 1060,
      isNumber: true,
      rank: ({ agent }) => agent?.subtreeCost.usd,
      cell: ({ agent, isOpen }) =>
        agent && (
          <span class={isOpen === undefined ? 'faint' : undefined}>
            <Money cost={agent.subtreeCost} />
          </span>
        ),
    },
    { ...numberColumn('Time', 920, ({ agent }) => agent?.durationMs ?? null, duration), width: 76 },
  ]
}

function Name({ agent, family, room }: { agent: Agent; family: Family; room: number }) {
  const { runs, workflow, troubledDescendants, description } = agent
  const label = family.labelOf(agent.id)
  // What is left beside the name, roughly. A description of two letters would only be noise.
  const spare = room - 70 - label.length * 7
  const isRoomy = spare > 30
  const trouble = `${plural(troubledDescendants, 'agent')} below failed or stopped`
  const isUnlinked = agent.parentId !== null && agent.linkedBy === null && agent.kind !== 'helper'
  return (
    <>
      <StatusIcon agent={agent} />
      <span class="name" title={description ?? undefined}>
        {label}
      </span>
      {family.isWinner(agent) && <Icon name="winner" tone="completed" label="winner" />}
      {troubledDescendants > 0 && (
        <span class="trouble" role="img" aria-label={trouble} title={trouble}>
          {troubledDescendants}
        </span>
      )}
      {isRoomy && runs.length > 1 && (
        <span class="tag" title={plural(runs.length, 'run')}>
          ×{runs.length}
        </span>
      )}
      {isRoomy && workflow && <span class="tag clip">{workflow.name ?? 'workflow'}</span>}
      {isRoomy && isUnlinked && (
        <span class="tag" title="The call that started it was not found">
          unlinked
        </span>
      )}
      {spare > (runs.length > 1 ? 90 : 55) && description && (
        <span class="faint clip rest" title={description}>
          {description}
        </span>
      )}
    </>
  )
}
