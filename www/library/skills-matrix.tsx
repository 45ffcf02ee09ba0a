import type { SkillCell, SkillSource, SkillTotal, UnusedSkill } from 'sidetrace'
import { groupBy, sorted, sum } from '../lib/collections.js'
import { count, dollars, plural, tokens } from '../lib/format.js'
import { SKILL_SOURCES } from '../lib/labels.js'
import { here } from '../state/route.js'
import { Empty, Scrollable, Section, useFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Failures, SkillBadge, Unknown } from '../ui/figures.js'

/** Skills by agent type, each cell split by how the skill was loaded. */
export function SkillsMatrix(props: { skills: readonly SkillTotal[]; leadsToSessions?: boolean }) {
  const [skills, more] = useFirst(props.skills, 50)
  const cells = skills.flatMap((skill) => skill.cells)
  const byType = groupBy(cells, ({ agentType }) => agentType)
  const types = sorted([...byType], ([, group]) => sum(group, ({ uses }) => uses), true).map(([type]) => type)
  if (skills.length === 0) {
    return <Empty title="No skill was used">No agent called, preloaded or read a skill, and none was typed.</Empty>
  }

  const badge = (skill: string, { agentType: type, source, uses, sessionIds }: SkillCell) => {
    const shown = <SkillBadge key={source} text={count(uses)} source={source} />
    if (!props.leadsToSessions) return shown
    const title = `${skill} in ${type}, ${source}: ${plural(sessionIds.length, 'session')}`
    return (
      <Go key={source} to={here({ list: undefined, skill, type, source })} title={title}>
        {shown}
      </Go>
    )
  }

  return (
    <Section title="Skills by agent type" aside={<Legend />}>
      <Scrollable class="sideways" label="Skills table">
        <table class="plain matrix">
          <thead>
            <tr>
              <th>Skill</th>
              <th class="number">Uses</th>
              <th class="number">Failed</th>
              <th class="number">Characters</th>
              <th class="number" title="An estimate: the skill’s size over the later requests that held it">
                Est. cost to carry
              </th>
              {types.map((type) => (
                <th key={type}>{type}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {skills.map(({ skill, uses, failures, sizeChars, carryUsd, cells }) => (
              <tr key={skill}>
                <th scope="row" class="skill-name">
                  {props.leadsToSessions ? <Go to={here({ list: undefined, skill })}>{skill}</Go> : skill}
                </th>
                <td class="number">{count(uses)}</td>
                <td class="number">
                  <Failures value={failures} />
                </td>
                <td class="number">{sizeChars === null ? <Unknown /> : tokens(sizeChars)}</td>
                <td class="number">{carryUsd > 0 ? dollars(carryUsd) : <Unknown />}</td>
                {types.map((type) => (
                  <td key={type}>
                    {cells.filter((cell) => cell.agentType === type).map((cell) => badge(skill, cell))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrollable>
      {more}
    </Section>
  )
}

export function UnusedSkills({ skills }: { skills: readonly UnusedSkill[] }) {
  const [shown, more] = useFirst(skills, 60)
  if (skills.length === 0) return null
  return (
    <Section title="On offer, never used">
      <ul class="chips">
        {shown.map(({ skill, sessions }) => (
          <li key={skill} class="tag" title={`On offer in ${plural(sessions, 'session')}`}>
            {skill} {sessions > 1 && <span class="faint">{count(sessions)}</span>}
          </li>
        ))}
      </ul>
      {more}
    </Section>
  )
}

function Legend() {
  return (
    <span class="chips">
      {(Object.keys(SKILL_SOURCES) as SkillSource[]).map((source) => (
        <SkillBadge key={source} text={source} source={source} />
      ))}
    </span>
  )
}
