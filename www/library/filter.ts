/** Which sessions the library's filters let through. */

import type { Agent, Session } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { dayOf } from '../lib/format.js'
import { typeOf } from '../lib/labels.js'
import type { Route } from '../state/route.js'

/** The skills that were loaded in a session. */
export const skillsOf = cached(({ agents }: Session) => agents.flatMap(({ skills }) => skills ?? []))

const wordsOf = cached((session: Session) => {
  const { id, title, project, branch, agents } = session
  const ofAgents = agents.flatMap((agent) => [agent.name, agent.subagentType, agent.description])
  const skills = skillsOf(session).map(({ skill }) => skill)
  return [id, title, project, branch, ...ofAgents, ...skills].join('\n').toLowerCase()
})

const daysOf = cached(({ startedAt, endedAt }: Session) =>
  startedAt ? { first: dayOf(startedAt), last: dayOf(endedAt ?? startedAt) } : null,
)

export function matching(sessions: readonly Session[], filter: Route): readonly Session[] {
  const { project, from, to, model, type, skill, source } = filter
  const words = filter.text?.toLowerCase().split(/\s+/) ?? []
  // Type and skill must meet in one agent, as they do in a cell of the skills table.
  const isWanted = (agent: Agent) =>
    (!type || typeOf(agent) === type) &&
    (!skill || agent.skills?.some((use) => use.skill === skill && (!source || (use.ok && use.source === source))))
  const isInRange = (days: ReturnType<typeof daysOf>) =>
    days !== null && days.last >= (from ?? days.last) && days.first <= (to ?? days.first)
  const kept = sessions.filter(
    (session) =>
      (!project || session.project === project) &&
      (!(from || to) || isInRange(daysOf(session))) &&
      (!model || session.models.some((used) => used.model === model)) &&
      (!(type || skill) || session.agents.some(isWanted)) &&
      words.every((word) => wordsOf(session).includes(word)),
  )
  // The same list finds what was worked out for it before.
  return kept.length === sessions.length ? sessions : kept
}

/** The values that each filter can take. */
export const choicesIn = cached((sessions: readonly Session[]) => {
  const distinct = (valuesOf: (session: Session) => string[]) => [...new Set(sessions.flatMap(valuesOf))].sort()
  return {
    project: distinct(({ project }) => (project ? [project] : [])),
    model: distinct(({ models }) => models.map(({ model }) => model)),
    type: distinct(({ agents }) => agents.map(typeOf)),
    skill: distinct((session) => skillsOf(session).map(({ skill }) => skill)),
  }
})
