/** The columns of the agent table, all but the timeline. Names and the timeline get their room first. */

import type { Agent, Session } from 'sidetrace'
import { PeakFill } from '../agent/fill.js'
import { cached, clamp, largest, sum } from '../lib/collections.js'
import { type Family, familyOf } from '../lib/family.js'
import { addCosts, count, dollars, duration, plural, shortModel, tokens, totalTokens } from '../lib/format.js'
import { Money, StatusIcon, Unknown } from '../ui/figures.js'
import { Icon } from '../ui/icon.js'
import { badgesWidth, merged, SkillBadges } from '../ui/skill-badges.js'
import { type Column, numberColumn, Twisty } from '../ui/table.js'
import type { AgentLine } from './agent-lines.js'

const CHAR_PX = 7
const PADDING_PX = 16
const CONTEXT_PX = 62
const TIME_PX = 72
/** The timeline keeps this share of the table. Skills and the lesser columns give way to it. */
const TIMELINE_SHARE = 0.28
/** Skills go on a second line of each row if more than this share of the agents have too many for a column. */
const CROWDED_SHARE = 0.2
/** Below this width they always do. */
const ONE_LINE_PX = 720
const TWO_LINES_PX = 50

const membersOf = ({ agent, helpers }: AgentLine) => (agent ? [agent] : helpers)

const badgesOf = cached(({ skills }: Agent) =>
  merged((skills ?? []).map(({ canonicalName, source, ok }) => ({ skill: canonicalName, source, ok }))),
)

/** The widths at which nothing in a column is cut. */
const needsOf = cached((session: Session) => {
  const family = familyOf(session)
  const nameChars = (agent: Agent) =>
    [family.nameOf(agent), family.numberOf(agent), family.typeBeside(agent), agent.runs.length > 1 && '×00']
      .filter(Boolean)
      .join('  ').length
  return {
    name: 92 + largest(session.agents, nameChars) * CHAR_PX,
    model: PADDING_PX + largest(session.agents, ({ model }) => shortModel(model).length) * CHAR_PX,
    skills: largest(session.agents, (agent) => badgesWidth(badgesOf(agent))),
    cost: PADDING_PX + Math.max(dollars(Math.min(session.cost.usd, 999)).length + 1, 7) * 8,
  }
})

/** For a table of this `width`. `rowPx` is set if a row takes two lines. */
export function agentColumns(session: Session, width: number, onToggle: (line: AgentLine) => void) {
  const family = familyOf(session)
  const needs = needsOf(session)
  const isNarrow = width < ONE_LINE_PX
  const namePx = isNarrow ? 150 : clamp(needs.name, 150, width * 0.26)
  const fixedPx = namePx + CONTEXT_PX + needs.cost
  const timelinePx = Math.round(width * TIMELINE_SHARE)
  const roomPx = width - fixedPx - TIME_PX - timelinePx
  const crowded = session.agents.filter((agent) => badgesWidth(badgesOf(agent)) + PADDING_PX > roomPx)
  const hasSecondLine = needs.skills > 0 && (isNarrow || crowded.length > session.agents.length * CROWDED_SHARE)
  const skillsPx = hasSecondLine ? 0 : Math.max(Math.min(needs.skills + PADDING_PX, roomPx), 56)
  const spareFrom = Math.max(fixedPx + skillsPx + TIME_PX + timelinePx, 900)
  const modelPx = clamp(needs.model, 92, 180)
  const indentOf = ({ depth }: AgentLine) => Math.min(depth * 8, 60)

  const columns: Column<AgentLine>[] = [
    {
      title: 'Agent',
      width: namePx,
      grow: isNarrow ? 3 : 0.55,
      rank: ({ key }) => family.labelOf(key),
      cell: (line, own) => (
        <>
          <Twisty branch={line} width={own} onToggle={() => onToggle(line)} />
          {line.agent ? (
            <Name agent={line.agent} family={family} room={own - line.depth * 14} />
          ) : (
            <span class="faint">{plural(line.helpers.length, 'helper')}</span>
          )}
          {hasSecondLine && line.agent && (
            <span class="second-line" style={{ marginLeft: `${indentOf(line)}px` }}>
              <SkillBadges uses={badgesOf(line.agent)} width={width - indentOf(line) - 44} />
            </span>
          )}
        </>
      ),
    },
    {
      title: 'Model',
      width: modelPx,
      from: spareFrom + modelPx,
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
      width: skillsPx,
      from: hasSecondLine ? Number.POSITIVE_INFINITY : ONE_LINE_PX,
      rank: ({ agent }) => agent?.skills?.[0]?.canonicalName,
      cell: ({ agent }, own) => {
        if (agent?.skills) return <SkillBadges uses={badgesOf(agent)} width={own - PADDING_PX + 1} />
        return agent && <Unknown why="There is no transcript to tell from" />
      },
    },
    {
      title: 'Context',
      hint: 'Peak fill of its window. A ~ marks an assumed window or an estimate.',
      width: CONTEXT_PX,
      grow: isNarrow ? 0 : 0.12,
      isNumber: true,
      rank: ({ agent }) => agent?.context && (agent.context.peakFill?.percent ?? 0),
      cell: ({ agent }) => agent && <PeakFill context={agent.context} />,
    },
    numberColumn(
      'Tokens',
      spareFrom + modelPx + 248,
      (line) => sum(membersOf(line), ({ usage }) => totalTokens(usage)) || null,
      tokens,
    ),
    {
      title: 'Cost',
      hint: 'Its own, without the agents below it',
      width: needs.cost,
      isNumber: true,
      rank: ({ agent }) => agent?.cost.usd,
      cell: (line) => <Money cost={addCosts(membersOf(line).map(({ cost }) => cost))} />,
    },
    {
      title: 'Subtree',
      hint: 'Its cost with every agent below it',
      width: needs.cost,
      from: spareFrom + modelPx + 108,
      isNumber: true,
      rank: ({ agent }) => agent?.subtreeCost.usd,
      cell: ({ agent, isOpen }) =>
        agent && (
          <span class={isOpen === undefined ? 'faint' : undefined}>
            <Money cost={agent.subtreeCost} />
          </span>
        ),
    },
    {
      ...numberColumn('Time', ONE_LINE_PX, ({ agent }) => agent?.workingMs ?? null, duration),
      hint: 'Working time, without the waits for a prompt',
      width: TIME_PX,
    },
  ]
  return { columns, timelinePx: isNarrow ? 62 : timelinePx, rowPx: hasSecondLine ? TWO_LINES_PX : undefined }
}

function Name({ agent, family, room }: { agent: Agent; family: Family; room: number }) {
  const { runs, workflow, troubledDescendants, description } = agent
  const [name, number, type] = [family.nameOf(agent), family.numberOf(agent), family.typeBeside(agent)]
  // What is left beside the name, roughly. A description of two letters would only be noise.
  const spare = room - 70 - (name.length + (number?.length ?? 0)) * CHAR_PX - (runs.length > 1 ? 26 : 0)
  const spareAfterType = spare - (type?.length ?? 0) * CHAR_PX
  const trouble = `${plural(troubledDescendants, 'agent')} below failed or stopped`
  const isUnlinked = agent.parentId !== null && agent.linkedBy === null && agent.kind !== 'helper'
  return (
    <>
      <StatusIcon agent={agent} />
      <span class="name" title={[name, type, description].filter(Boolean).join(', ')}>
        {/* A plugin's agents differ at their ends. */}
        {spare < 0 && name.includes(':') ? `…${name.slice(name.lastIndexOf(':') + 1)}` : name}
      </span>
      {number && <span class="ordinal">{number}</span>}
      {family.isWinner(agent) && <Icon name="winner" tone="completed" label="winner" />}
      {troubledDescendants > 0 && (
        <span class="trouble" role="img" aria-label={trouble} title={trouble}>
          {troubledDescendants}
        </span>
      )}
      {runs.length > 1 && (
        <span class="runs" title={plural(runs.length, 'run')}>
          ×{count(runs.length)}
        </span>
      )}
      {type && spare > 30 && <span class="muted clip type">{type}</span>}
      {spareAfterType > 30 && workflow && <span class="tag clip type">{workflow.name ?? 'workflow'}</span>}
      {spareAfterType > 30 && isUnlinked && (
        <span class="tag" title="The call that started it was not found">
          unlinked
        </span>
      )}
      {spareAfterType > 55 && description && (
        <span class="faint clip rest" title={description}>
          {description}
        </span>
      )}
    </>
  )
}
