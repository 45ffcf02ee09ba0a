/** Which sessions the command's flags, or the page's filters, let through. */

import type { SessionSummary } from '../model.js'

/** A session is chosen if it meets all that is given. */
export interface Choice {
  ids?: ReadonlySet<string>
  isInProject?: (project: string) => boolean
  program?: string
  model?: string
  /** It has an agent of this type. */
  type?: string
  /** An agent, of `type` if that is given, tried to load this skill. With `source`, it did load it in that way. */
  skill?: string
  source?: string
  /** Each word is in its id, title, result, project, branch, agents or skills, in any case. */
  text?: string
  /** Only the first so many of the rest. */
  last?: number
}

/** In the order of `sessions`, which a library gives newest first. */
export function chooseSessions(sessions: readonly SessionSummary[], choice: Choice): SessionSummary[] {
  const { ids, isInProject, program, model, type } = choice
  const words = choice.text?.toLowerCase().split(/\s+/).filter(Boolean) ?? []
  const chosen = sessions.filter(
    (session) =>
      (!ids || ids.has(session.id)) &&
      (!program || session.format === program) &&
      (!isInProject || (session.project !== null && isInProject(session.project))) &&
      (!model || session.models.includes(model)) &&
      (!type || session.agentTypes.includes(type)) &&
      hasSkill(session, choice) &&
      words.every((word) => textOf(session).includes(word)),
  )
  return chosen.slice(0, choice.last)
}

/** Type and skill must meet in one agent, as they do in a cell of the skills table. */
function hasSkill({ skills }: SessionSummary, { skill, type, source }: Choice): boolean {
  if (!skill) return true
  return skills.some(
    (use) => isUseOf(use, skill) && (!type || use.agentType === type) && (!source || (use.ok && use.source === source)),
  )
}

/** A preload, a hook or a read may be logged without the plugin's prefix that the skill's row has. */
function isUseOf(use: SessionSummary['skills'][number], skill: string): boolean {
  const isByFolder = ['preloaded', 'injected', 'read'].includes(use.source)
  return use.skill === skill || (isByFolder && skill.endsWith(`:${use.skill}`))
}

/** Remembered, because a filter is tried again at every key that is typed. */
const texts = new WeakMap<SessionSummary, string>()

function textOf(session: SessionSummary): string {
  const known = texts.get(session)
  if (known !== undefined) return known
  const { id, title, result, project, branch, agentTypes, agentLabels, skills } = session
  const parts = [id, title, result, project, branch, ...agentTypes, ...agentLabels, ...skills.map(({ skill }) => skill)]
  const text = parts.join('\n').toLowerCase()
  texts.set(session, text)
  return text
}
