/**
 * Which sessions the library's filters let through. Filters hold real names and are tried on the real sessions, so
 * hiding text does not change what they choose.
 */

import type { SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { type Choice, chooseSessions, projectNames, readSpan } from '../lib/format.js'
import { logs } from '../state/logs.js'
import { projectWithoutText } from '../state/privacy.js'
import type { Route } from '../state/route.js'

type Sessions = readonly SessionSummary[]
/** The filters that are chosen from a list. */
export type Listed = keyof ReturnType<typeof choicesIn>

/** Those of the drawn `sessions` that pass. The list itself if all do, which finds what was worked out for it before. */
export function selection(sessions: Sessions, filter: Route): Sessions {
  const ids = new Set(chooseSessions(realSessions(), choiceOf(filter)).map(({ id }) => id))
  const kept = sessions.filter(({ id }) => ids.has(id))
  return kept.length === sessions.length ? sessions : kept
}

/** The real values that a filter can take. */
export function choices(key: Listed): string[] {
  return choicesIn(realSessions())[key]
}

/** What the screens call a filter's value. */
export function shownValue(key: Listed, value: string): string {
  const { source, isTextHidden } = logs.get()
  if (!source || !isTextHidden || key === 'program') return value
  return key === 'project' ? projectWithoutText(value) : source.withoutText.name(value)
}

/** The value to filter by, for a name that a screen shows. */
export function realValue(key: Listed, shown: string): string {
  if (!logs.get().isTextHidden) return shown
  return choices(key).find((value) => shownValue(key, value) === shown) ?? shown
}

/** The short name of each project. */
export const projectsIn = cached((sessions: Sessions) => projectNames(sessions.flatMap(({ project }) => project ?? [])))

function realSessions(): Sessions {
  return logs.get().source?.summaries ?? []
}

export function choiceOf({ text, program, project, from, to, model, type, skill, source }: Route): Choice {
  return {
    text,
    program,
    model,
    type,
    skill,
    source,
    since: from ? readSpan(from)?.start : undefined,
    until: to ? readSpan(to)?.end : undefined,
    isInProject: project ? (path) => path === project : undefined,
  }
}

const choicesIn = cached((sessions: Sessions) => {
  const distinct = (valuesOf: (session: SessionSummary) => string[]) => [...new Set(sessions.flatMap(valuesOf))].sort()
  return {
    program: distinct(({ format }) => [format]),
    project: distinct(({ project }) => (project ? [project] : [])),
    model: distinct(({ models }) => models),
    type: distinct(({ agentTypes }) => agentTypes),
    skill: distinct(({ skills }) => skills.map(({ skill }) => skill)),
  }
})
