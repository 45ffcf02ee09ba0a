/** Which sessions, and which agent, the flags mean. */

import { resolve } from 'node:path'
import { agentLabel, type Choice, chooseSessions, count, relativePath } from '../display/index.js'
import type { Agent, Session, SessionSummary } from '../model.js'
import { UsageError } from './common/options.js'
import { expandHome } from './common/paths.js'
import type { Flags } from './flags.js'
import type { Selection } from './views/selection.js'

const CANDIDATES_SHOWN = 12

/** What the flags ask for. Ids are only starts until the sessions are known. */
export interface Wanted extends Choice {
  idStarts?: string[]
}

/** Checks the flags at once. Undefined if they choose everything. */
export function readWanted(flags: Flags): Wanted | undefined {
  const { project, last } = flags
  const wanted: Wanted = {
    isInProject: project === undefined ? undefined : projectTest(project),
    idStarts: flags.session,
    last: last === undefined ? undefined : Number(last),
  }
  if (last !== undefined && !/^0*[1-9]\d*$/.test(last))
    throw new UsageError(`--last takes a number of sessions, not "${last}".`)
  return Object.values(wanted).some((value) => value !== undefined) ? wanted : undefined
}

/** Those of `inScope` that are wanted, newest first. While following, a session that is named may still come. */
export function choose(
  all: readonly SessionSummary[],
  inScope: readonly SessionSummary[],
  wanted: Wanted,
  isFollowing: boolean,
  sharedId = (id: string) => id,
): SessionSummary[] {
  const ids = wanted.idStarts?.flatMap((start) => idsStarting(start, all, isFollowing, sharedId))
  return chooseSessions(inScope, { ...wanted, ids: ids && new Set(ids) })
}

/** An id may also be given as output without text shows it. */
function idsStarting(
  start: string,
  summaries: readonly SessionSummary[],
  mayComeLater: boolean,
  sharedId: (id: string) => string,
): string[] {
  const all = summaries.map(({ id }) => id)
  if (all.includes(start)) return [start]
  let ids = all.filter((id) => id.startsWith(start))
  if (ids.length === 0) ids = all.filter((id) => sharedId(id).startsWith(start))
  if (ids.length > 1) throw new Error(`${ids.length} sessions have an id that starts with "${start}". Give more of it.`)
  if (ids.length === 0 && !mayComeLater) throw new Error(`No session has an id that starts with "${start}".`)
  return ids
}

function projectTest(text: string): (project: string) => boolean {
  if (/^\.\.?([\\/]|$)/.test(text)) {
    const folder = resolve(text)
    return (project) => relativePath(project, folder) !== project
  }
  const comparable = (path: string) => path.normalize().replaceAll('\\', '/').toLowerCase()
  const wanted = comparable(expandHome(text))
  return (project) => comparable(`${project}/`).includes(wanted)
}

export interface ChosenAgent {
  session: Session
  agent: Agent
}

/** The one agent of these sessions with that id, name, type or label, else with an id that starts so. */
export function chooseAgent({ library, summaries, shownId, shortId }: Selection, text: string): ChosenAgent {
  const all = summaries
    .flatMap(({ id }) => library.session(id) ?? [])
    .flatMap((session) => session.agents.map((agent) => ({ session, agent })))
  const idsOf = (agent: Agent) => [agent.id, shownId(agent.id), ...agent.agentIds]
  const isText = (name: string | null) => name?.toLowerCase() === text.toLowerCase()
  const tests: ((agent: Agent, session: Session) => boolean)[] = [
    (agent) => idsOf(agent).some((id) => id === text || `agent-${id}` === text),
    (agent) => isText(agent.name),
    (agent) => isText(agent.subagentType),
    (agent, session) => isText(agentLabel(session, agent.id)),
    (agent) => idsOf(agent).some((id) => id.startsWith(text)),
  ]
  const found =
    tests
      .map((test) => all.filter(({ agent, session }) => test(agent, session)))
      .find((matches) => matches.length > 0) ?? []
  if (found.length === 1 && found[0]) return found[0]

  const candidates = found.length > 0 ? found : all
  const lines = candidates.slice(0, CANDIDATES_SHOWN).map(({ session, agent }) => {
    const about = (agent.kind === 'main' ? session.title : agent.description) ?? ''
    return `  ${shownId(agent.id)}  --session ${shortId(session.id)}  ${agentLabel(session, agent.id)}  ${about}`.trimEnd()
  })
  if (candidates.length > lines.length) lines.push(`  and ${count(candidates.length - lines.length)} more`)
  const message =
    found.length > 0
      ? `${count(found.length)} agents match "${text}". Give one's id, and its session or --last 1:`
      : `No agent of the chosen sessions matches "${text}".${all.length > 0 ? ' These are there:' : ''}`
  throw new AggregateError(lines, message)
}
