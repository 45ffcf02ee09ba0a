import type { Overview, SessionSummary, SkillTotal } from 'sidetrace'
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
