import type { Overview, SessionSummary, SkillCell, SkillSource, SkillTotal, UnusedSkill } from 'sidetrace'
import { groupBy, sorted, sum } from '../lib/collections.js'
import { count, dollars, plural, tokens } from '../lib/format.js'
import { SKILL_SOURCES } from '../lib/labels.js'
import { WORK_HINT, WorkSetOff } from '../profile/skill-work.js'
import { here, type Route } from '../state/route.js'
import { Empty, Section, Sideways, useKeptFirst } from '../ui/blocks.js'
import { Go } from '../ui/controls.js'
import { Failures, SkillBadge, Unknown } from '../ui/figures.js'
import { realValue } from './filter.js'
import { OfferList } from './offer-list.js'

type Sessions = readonly SessionSummary[]

/** The Skills tab for the `shown` sessions. A skill that only the other `sessions` used is not called unused. */
export function LibrarySkills({
  overview,
  shown,
  sessions,
}: {
  overview: Overview
  shown: Sessions
  sessions: Sessions
}) {
  const used = new Set(sessions.flatMap(({ skills }) => skills.flatMap(({ skill, ok }) => (ok ? skill : []))))
  const unused = groupBy(overview.unusedSkills, ({ skill }) => used.has(skill))
  const offering = shown.filter(({ skillsOffered }) => skillsOffered > 0).length
  const all = plural(sessions.length, 'session')
  const scope = shown.length < sessions.length ? `in ${count(shown.length)} of ${all}` : `in ${all}`
  const recorded = offering < shown.length ? `; offers are logged in ${count(offering)}` : ''
  const offered = shown.length < sessions.length ? `offered ${scope}, and used in none of the ${all}` : scope
  return (
    <>
      <SkillsMatrix skills={overview.skills} scope={scope} leadsToSessions />
      <UnusedSkills skills={unused.get(false) ?? []} hasOffers={offering > 0} scope={offered + recorded} />
      {unused.has(true) && (
        <Section title="On offer, used only in other sessions" aside={`offered ${scope}, and not used there`}>
          <Offers skills={unused.get(true) ?? []} />
        </Section>
      )}
    </>
  )
}

/** Skills by agent type, each cell split by how the skill was loaded. */
export function SkillsMatrix(props: { skills: readonly SkillTotal[]; scope?: string; leadsToSessions?: boolean }) {
  const [skills, more] = useKeptFirst('Skills', props.skills, 50)
  const cells = skills.flatMap((skill) => skill.cells)
  const hasReloads = skills.some(({ reloads }) => reloads > 0)
  const byType = groupBy(cells, ({ agentType }) => agentType)
  const types = sorted([...byType], ([, group]) => sum(group, ({ uses }) => uses), true).map(([type]) => type)
  if (skills.length === 0) {
    return (
      <Empty title={`No skill was used ${props.scope ?? ''}`}>
        No agent called, preloaded or read a skill, and none was typed.
      </Empty>
    )
  }

  const badge = (skill: string, { agentType: type, source, uses, sessionIds }: SkillCell) => {
    const shown = <SkillBadge key={source} text={count(uses)} source={source} />
    if (!props.leadsToSessions) return shown
    const title = `${skill} in ${type}, ${source}: ${plural(sessionIds.length, 'session')}`
    return (
      <Go key={source} to={toSessionsWith(skill, type, source)} title={title}>
        {shown}
      </Go>
    )
  }

  return (
    <Section title="Skills by agent type" aside={props.scope}>
      <Sideways label="Skills table">
        <table class="plain matrix">
          <thead>
            <tr>
              <th>Skill</th>
              <th class="number">Uses</th>
              {hasReloads && (
                <th class="number" title="Loads that repeat a use, as when an agent is resumed">
                  Reloads
                </th>
              )}
              <th class="number">Failed</th>
              <th class="number wide">Characters</th>
              <th class="number" title="An estimate: the skill’s size over the later requests that held it">
                Est. cost to carry
              </th>
              <th class="number" title={WORK_HINT}>
                Work set off
              </th>
              {types.map((type) => (
                <th key={type} class="of-type">
                  {type}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {skills.map(({ skill, uses, reloads, failures, sizeChars, carryUsd, work, cells }) => (
              <tr key={skill}>
                <th scope="row" class="skill-name">
                  {props.leadsToSessions ? <Go to={toSessionsWith(skill)}>{skill}</Go> : skill}
                </th>
                <td class="number">{count(uses)}</td>
                {hasReloads && <td class={reloads > 0 ? 'number' : 'number faint'}>{count(reloads)}</td>}
                <td class="number">
                  <Failures value={failures} />
                </td>
                <td class="number wide">{sizeChars === null ? <Unknown /> : tokens(sizeChars)}</td>
                <td class="number">{carryUsd > 0 ? dollars(carryUsd) : <Unknown />}</td>
                <td class="number">
                  <WorkSetOff work={work} />
                </td>
                {types.map((type) => (
                  <td key={type} class="of-type">
                    {cells.filter((cell) => cell.agentType === type).map((cell) => badge(skill, cell))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Sideways>
      {more}
      <Legend cells={cells} />
    </Section>
  )
}

/** `scope` says which sessions the list covers. */
export function UnusedSkills(props: { skills: readonly UnusedSkill[]; hasOffers?: boolean; scope?: string }) {
  const { skills, hasOffers = true, scope } = props
  return (
    <Section title="On offer, never used" aside={hasOffers && scope}>
      {skills.length > 0 ? (
        <Offers skills={skills} />
      ) : (
        <p class="muted">
          {hasOffers ? 'Every skill on offer was used.' : 'These logs do not record which skills were on offer.'}
        </p>
      )}
    </Section>
  )
}

function Offers({ skills }: { skills: readonly UnusedSkill[] }) {
  return <OfferList offers={skills.map(({ skill, sessions }) => ({ name: skill, sessions }))} />
}

/** The ways of loading that occur in the table. */
function Legend({ cells }: { cells: readonly SkillCell[] }) {
  const sources = (Object.keys(SKILL_SOURCES) as SkillSource[]).filter((source) =>
    cells.some((cell) => cell.source === source),
  )
  return (
    <div class="chips skill-legend">
      {sources.map((source) => (
        <SkillBadge key={source} text={source} source={source} />
      ))}
    </div>
  )
}

/** It replaces an earlier choice of skill, type and source, which together with this one might match nothing. */
function toSessionsWith(skill: string, type?: string, source?: SkillSource): Route {
  return here({ list: undefined, skill: realValue('skill', skill), type: type && realValue('type', type), source })
}
