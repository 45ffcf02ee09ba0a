import type { Overview, SessionSummary, SkillCell, SkillTotal, SkillWork } from 'sidetrace'
import { sorted, sum } from '../lib/collections.js'

/** The overview of `sessions`, with its skills and agent types narrowed to those of one type of agent. */
export function ofOneType(overview: Overview, sessions: readonly SessionSummary[], type: string): Overview {
  const failed = sessions.flatMap(({ skills }) => skills.filter(({ agentType, ok }) => agentType === type && !ok))
  const narrow = (total: SkillTotal): SkillTotal => {
    const cells = total.cells.filter(({ agentType }) => agentType === type)
    return {
      ...total,
      cells,
      uses: sum(cells, ({ uses }) => uses),
      reloads: sum(cells, ({ reloads }) => reloads),
      carryUsd: sum(cells, ({ carryUsd }) => carryUsd),
      work: workOf(cells),
      failures: sum(failed, ({ skill, uses }) => (skill === total.skill ? uses : 0)),
    }
  }
  const skills = overview.skills.map(narrow).filter(({ uses, failures }) => uses + failures > 0)
  return {
    ...overview,
    skills: sorted(skills, ({ uses }) => uses, true),
    agentTypes: overview.agentTypes.filter(({ agentType }) => agentType === type),
  }
}

function workOf(cells: readonly SkillCell[]): SkillWork | null {
  const all = cells.flatMap(({ work }) => work ?? [])
  if (all.length === 0) return null
  return {
    requests: sum(all, ({ requests }) => requests),
    agents: sum(all, ({ agents }) => agents),
    usd: all.some(({ usd }) => usd === null) ? null : sum(all, ({ usd }) => usd ?? 0),
  }
}
