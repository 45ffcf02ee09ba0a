/**
 * Which sessions the library's filters let through. Filters hold real names and are tried on the real sessions, so
 * hiding text does not change what they choose.
 */

import type { SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { type Choice, chooseSessions, projectNames } from '../lib/format.js'
import { scoped } from '../spend/scope.js'
import { logs } from '../state/logs.js'
import { projectWithoutText } from '../state/privacy.js'
import type { Route } from '../state/route.js'

type Sessions = readonly SessionSummary[]
/** The filters that are chosen from a list. */
export type Listed = keyof ReturnType<typeof choicesIn>

/**
 * Those of the drawn `sessions` that pass, each with the figures of its requests that do. The list itself if all pass
 * whole, which finds what was worked out for it before.
 */
export function selection(sessions: Sessions, filter: Route): Sessions {
  const ids = new Set(chooseSessions(realSessions(), choiceOf(filter)).map(({ id }) => id))
  const { library } = logs.get()
  const view = library && scoped(library, filter)
  const parts = view && view !== library && new Map(view.summaries.map((part) => [part.id, part]))
  const kept = sessions.flatMap((session) => {
    const part = parts ? parts.get(session.id) : session
    if (!part || !ids.has(session.id)) return []
    return part.whole ? { ...session, usage: part.usage, cost: part.cost, whole: part.whole } : session
  })
  return kept.length === sessions.length && kept.every(({ whole }) => !whole) ? sessions : kept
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

function choiceOf({ text, program, project, model, type, skill, source }: Route): Choice {
  return {
    text,
    program,
    model,
    type,
    skill,
    source,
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
